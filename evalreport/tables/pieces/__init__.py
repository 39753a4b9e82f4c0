"""A table that is read a piece at a time, and whose rows are then regrouped into parts."""
