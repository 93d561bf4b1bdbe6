"""Django's PostgreSQL backend, made to keep whatever SQLite keeps, so that the code and a backup suit both."""
