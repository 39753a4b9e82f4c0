"""The config: its model, and YAML to a checked plan."""
