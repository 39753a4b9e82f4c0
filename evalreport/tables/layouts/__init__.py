"""Tables that are not laid out as one file with a row for each case."""
