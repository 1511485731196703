"""What every app shares: storage, secrets, middleware and template filters."""
