"""The ways out of a container: to an agent's model, on the host's key and within its budget, and
to a set-up's packages."""

from gugabobo.sandbox.relay.relay import CutOff, Relay

__all__ = ["CutOff", "Relay"]
