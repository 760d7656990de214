"""Tables, queries, pending jobs and budgets."""
