"""Text that tries to steer the agent, and the calls that obeyed it."""
