"""From sums of losses to scores, gaps and their intervals."""
