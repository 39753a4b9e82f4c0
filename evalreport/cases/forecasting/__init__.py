"""What follows from time: the calendar, the history and naive models."""
