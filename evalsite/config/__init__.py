"""What the settings are made from: addresses, the database, the broker, storage and static files."""
