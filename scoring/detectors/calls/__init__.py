"""Calls that do not fit their tools: unknown, deprecated, against the schema, or with invented values."""
