"""Small tools that know nothing of evaluation."""
