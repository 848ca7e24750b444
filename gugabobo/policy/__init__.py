"""The policy in force."""

from gugabobo.config.policy import Policy
from gugabobo.policy.keeper import Keeper
from gugabobo.services import Services


def current(services: Services) -> Policy:
    """The last good policy; an empty one if none is set. An edit counts within a second.

    Refuses if one is set but has never loaded, as the defaults could be laxer than its rules.
    """
    return services.shared(Keeper).current()
