"""Cells to text, numbers and times."""
