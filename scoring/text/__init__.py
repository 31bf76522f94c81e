"""Match, decode and compare text. Nothing here knows what a finding is."""
