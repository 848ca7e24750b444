"""All work on repositories: source, pick, prepare, execute, verify, publish, record."""
