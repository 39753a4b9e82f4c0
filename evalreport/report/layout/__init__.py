"""Tables, charts and text as blocks, with no knowledge of the results."""
