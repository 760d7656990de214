"""Celery start-up, and one module for each kind of job."""
