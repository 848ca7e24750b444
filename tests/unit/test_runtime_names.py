from typing import get_args

from gugabobo.config.policy.agents import RuntimeName
from gugabobo.sandbox.runtimes import RUNTIMES


def test_every_runtime_that_a_policy_may_name_exists():
    assert set(get_args(RuntimeName)) <= set(RUNTIMES)
