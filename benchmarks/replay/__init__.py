"""How often verdicts on real backtests are given, and how often the origins that follow contradict them."""
