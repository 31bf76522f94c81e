"""Agreement, intervals and bounds, and what counts as one observation."""
