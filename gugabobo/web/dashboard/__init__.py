"""The dashboard. Pages only read; their forms send JSON to the API."""
