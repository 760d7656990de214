"""Menshen: reviews pull requests and keeps the gate to their target branch."""
