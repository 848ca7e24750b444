"""The HTTP API. A route calls the function that chat and the CLI call, and holds no rule itself."""
