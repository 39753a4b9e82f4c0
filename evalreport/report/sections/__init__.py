"""The sections after page one, each as a list of blocks."""
