"""How often the intervals and verdicts are wrong on simulated data whose truth is known."""
