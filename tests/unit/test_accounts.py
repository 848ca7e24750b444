"""Meeting people."""

from gugabobo.config.environment import parse
from gugabobo.people import access
from gugabobo.people.accounts import account_of, meet
from gugabobo.people.roles import OPERATOR
from gugabobo.people.tables import Person

SETTINGS = parse({})


def test_someone_who_had_a_role_before_they_spoke_is_known_by_their_name(db):
    with db.transaction() as tx:
        access.set_role(tx, SETTINGS, OPERATOR, "qq:20002", "trusted")
        actor = meet(tx, SETTINGS, "qq", "20002", "小明")
        assert account_of(tx, "qq", "20002").name == "小明"
        assert tx.require(Person, actor.person_id).display_name == "小明"
