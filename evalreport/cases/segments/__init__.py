"""Segments: from a column's values, or its bins, to labels in their natural order."""
