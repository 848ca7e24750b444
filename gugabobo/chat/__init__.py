"""The one inbound pipeline: `intake` stores a message, then `turn` answers it."""
