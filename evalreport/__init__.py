"""Choose between regression or forecast models, and defend the choice."""

__version__ = "0.1.0"
