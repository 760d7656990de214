"""A change in, a review out."""
