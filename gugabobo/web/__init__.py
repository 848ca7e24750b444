"""HTTP: the channels' webhooks, the API and the dashboard."""
