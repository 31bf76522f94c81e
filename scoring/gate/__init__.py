"""Whether a state-changing call may go ahead."""
