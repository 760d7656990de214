"""What the checks and the summary know about each language."""
