"""Select, search, count and page through a project's traces."""
