"""Each forge's webhooks and API, as our own types."""
