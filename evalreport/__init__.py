"""Choose between regression or forecast models, and defend the choice."""

from evalreport.errors import AuditError, ConfigError, DataError, EvalreportError, OutputError
from evalreport.results import Results, evaluate

__all__ = ["AuditError", "ConfigError", "DataError", "EvalreportError", "OutputError", "Results", "evaluate"]
__version__ = "0.1.0"
