"""What more than one entry point needs."""
