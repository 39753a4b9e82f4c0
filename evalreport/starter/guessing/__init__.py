"""From files to a draft, by names and structure alone."""
