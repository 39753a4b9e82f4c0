"""The signs that inputs are not what the config takes them for."""
