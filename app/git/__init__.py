"""Mirrors, diffs, blobs, history and trial merges, through the git program."""
