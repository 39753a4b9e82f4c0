"""From files to aligned cases."""
