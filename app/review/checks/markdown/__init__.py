"""Checks of one Markdown page. Links are checked for any change, since any file can be a target."""
