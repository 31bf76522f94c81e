"""What every subject's pages and API use."""
