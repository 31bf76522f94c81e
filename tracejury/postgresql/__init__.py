"""Django's PostgreSQL backend, made safe behind a pooler that lends a connection for one transaction at a time."""
