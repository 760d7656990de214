"""Checks for Python. A module whose name starts with an underscore is shared by several of them."""
