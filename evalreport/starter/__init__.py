"""`evalreport init`: from the user's own files to a first config."""
