"""The one way out of an agent's container: its model, on the host's key, within its budget."""

from gugabobo.sandbox.relay.relay import CutOff, Relay

__all__ = ["CutOff", "Relay"]
