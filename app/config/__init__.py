"""The operator's settings, and policy from text."""
