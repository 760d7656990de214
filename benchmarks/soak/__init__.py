"""Takes pull requests through their lives while everything around them breaks. See docs/reliability.md."""
