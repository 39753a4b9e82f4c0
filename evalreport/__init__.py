"""Choose between regression or forecast models, and defend the choice."""

from evalreport.api import Results, evaluate
from evalreport.arrays import compare
from evalreport.errors import AuditError, ConfigError, DataError, EvalreportError, OutputError

__all__ = ["AuditError", "ConfigError", "DataError", "EvalreportError", "OutputError", "Results", "compare", "evaluate"]
__version__ = "0.1.0"
