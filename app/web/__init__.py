"""Webhooks, CI callbacks, the dashboard and the API. No decisions are made here."""
