"""How a set of runs went, and what changed between two sets."""
