"""The pages that join several rooms: the triage list, a trace and a study."""
