"""What `init` asks."""
