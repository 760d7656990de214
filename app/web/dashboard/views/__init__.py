"""What each page shows. A view is a typed value, which the API returns as it is."""
