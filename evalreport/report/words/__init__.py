"""The sentences of page one, shared by every output."""
