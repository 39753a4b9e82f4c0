"""The command line."""

from evalreport.cli.grammar import main

__all__ = ["main"]
