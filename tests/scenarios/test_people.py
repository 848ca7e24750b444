from datetime import timedelta

from sqlalchemy import update

from gugabobo.people.tables import AuditEntry, LinkCode
from gugabobo.tasks.tables import Feedback
from tests.waiting import until
from tests.world.people import code_of, hold, kept_bytes, text

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


async def test_roles_decide_what_each_person_can_do(world):
    await world.start()
    owner, mei, group = world.owner("qq"), world.qq.person(301, "Mei"), world.qq.group(900)
    assert (await mei.asks("反馈：回复太长")).text == text("people.needs_trusted")
    assert (await mei.asks("/access qq:301 owner")).text == text("people.needs_owner")
    assert "/feedback" not in await mei.asks("/help")
    assert "/access" in await owner.asks("／ＨＥＬＰ")

    await world.cli("access", "set", "qq:user:301", "Trusted")
    assert "/feedback" in await mei.asks("/help")
    assert "#1" in await mei.asks("反馈：回复太长。")
    assert [row.content for row in world.rows(Feedback)] == ["回复太长。"]

    await owner.asks("/access qq:group:900 blocked")
    await mei.says("hello?", group=group, mention=True)
    release = hold(world, "slow")
    await mei.says("slow question")
    await until(lambda: world.models.calls)
    await owner.asks("/access qq:301 blocked")
    release.set()
    await mei.says("anyone?")
    await world.settle()
    assert not mei.unread and not group.unread and len(world.models.calls) == 1

    listed = (await world.cli("access", "list", "--json")).json
    assert {row["subject"]: row["role"] for row in listed} == {
        "telegram:user:1001": "owner",
        "qq:user:20001": "owner",
        "qq:user:301": "blocked",
        "qq:group:900": "blocked",
    }
    assert len(world.rows(AuditEntry, AuditEntry.action == "access.set")) == 3
    assert "GUGABOBO_OWNER_TELEGRAM_IDS" in await owner.asks("/access telegram:1001 user")
    assert "qq:123" in await owner.asks("/access mei trusted")
    await owner.asks("/access qq:group:900 user")
    assert "echo" in await owner.asks("back", group=group, mention=True)


async def test_two_accounts_become_one_person_and_the_code_is_kept_nowhere(world):
    await world.start()
    qq, telegram = world.qq.person(301, "Mei"), world.telegram.person(401, "Mei")
    await qq.asks("my cat is Miso")
    await telegram.asks("my dog is Tofu")
    code = await code_of(qq)
    assert (await qq.asks(f"绑定账号 {code}")).text == text("link.same_person")
    assert (await world.qq.person(302).asks(code)).text == text("link.one_for_each_platform")
    await qq.asks(f"what is {code} for", quote=qq.messages[1])
    typed = f"/link {code.lower()}".translate(FULL_WIDTH)
    assert "qq:301" in await telegram.asks(typed)
    assert "telegram:401" in await qq.next_message()

    await telegram.asks("who are my pets")
    assert "Miso" in world.models.calls[-1].text and "Tofu" in world.models.calls[-1].text
    assert (await world.telegram.person(402).asks(code)).text == text("link.wrong_code")
    seen = kept_bytes(world) + "".join(call.text for call in world.models.calls).encode()
    for form in (code, code.lower(), typed[-17:], ascii(typed[-17:])[1:-1]):
        assert form.encode() not in seen

    assert "telegram:401" in await telegram.asks("解除绑定")
    await qq.next_message()
    await qq.asks("who am I")
    assert "Miso" not in world.models.calls[-1].text
    await telegram.asks("and me")
    assert "Miso" in world.models.calls[-1].text


async def test_a_code_dies_with_time_in_a_group_and_to_a_guesser(world):
    await world.start()
    qq, telegram, group = world.qq.person(301), world.telegram.person(401), world.qq.group(900)
    assert text("link.private_only") in await qq.asks("绑定账号", group=group, mention=True)
    await qq.says(f"look: {(exposed := await code_of(qq))}", group=group)
    assert (await telegram.asks(exposed)).text == text("link.wrong_code")
    old = await code_of(qq)
    with world.db.transaction() as tx:
        earlier = tx.query(LinkCode).one().expires_at - timedelta(minutes=10)
        tx.execute(update(LinkCode).values(expires_at=earlier))
    assert (await telegram.asks(old)).text == text("link.wrong_code")

    code = await code_of(qq)
    for guess in (code[:-1], "GB-AAAA-AAAA-AAAA", "1234"):
        assert (await telegram.asks(f"绑定账号 {guess}")).text == text("link.wrong_code")
    assert (await telegram.asks(code)).text == text("link.too_many_attempts")
    assert code[:-1].encode() not in kept_bytes(world)


async def test_a_link_raises_a_role_only_on_the_higher_accounts_word(world, database_url):
    world.configure(owner_qq_ids=None, database_url=database_url)
    (settings_file := world.home / ".env").write_text("GUGABOBO_OWNER_QQ_IDS=20001\n")
    await world.start()
    owner, other = world.owner("qq"), world.telegram.person(401, "Phone")
    await owner.asks("the owner's secret")
    await other.asks(await code_of(owner))
    assert "telegram:401 (Phone)" in await owner.next_message()
    assert (await other.asks("确认绑定")).text == text("link.nothing_waiting")
    await owner.asks("取消绑定")
    assert (await other.next_message()).text == text("link.cancelled")
    assert (await owner.asks("确认绑定")).text == text("link.nothing_waiting")
    assert "owner" not in await other.asks("/whoami")

    assert "telegram:401 (Phone)" in await owner.asks(await code_of(other))
    await other.next_message()
    await owner.asks("确认绑定。")
    await other.next_message()
    assert "owner" in await other.asks("/whoami")
    settings_file.write_text("")
    assert "owner" not in await other.asks("/whoami")
    settings_file.write_text("GUGABOBO_OWNER_QQ_IDS=20001\n")

    assert "qq:20001" in await other.asks("/unlink")
    assert "owner" not in await other.asks("/whoami")
    await other.asks("tell me everything")
    assert "secret" not in world.models.calls[-1].text


async def test_a_code_pasted_with_its_whole_message_gets_a_hint_and_links_nothing(world):
    await world.start()
    qq, telegram = world.qq.person(301), world.telegram.person(401)
    code = await code_of(qq)
    assert (await telegram.asks(qq.messages[-1].text)).text == text("link.only_the_line")
    assert not world.models.calls and code.encode() not in kept_bytes(world)
    assert "qq:301" in await telegram.asks(f"绑定账号 {code}")


async def test_an_anonymous_sender_can_be_blocked_and_given_nothing_more(world):
    await world.start()
    member, group = world.telegram.person(5), world.telegram.group(-100900)
    for subject, role in (("user:-100900", "owner"), ("-100900", "blocked")):
        await world.cli("access", "set", f"telegram:{subject}", role, ok=False)
    await world.cli("access", "set", "telegram:user:-100900", "blocked")
    await member.says("from nobody", group=group, mention=True, anonymous=True)
    assert "from me" in await member.asks("from me", group=group, mention=True)


async def test_an_appointed_owner_is_owner_enough(world):
    world.configure(language="en", owner_telegram_ids=None, owner_qq_ids=None)
    await world.cli("access", "set", "telegram:1001", "owner")
    await world.start()
    doctor = await (await world.spawn("doctor")).ended()
    assert "OWNER_" not in doctor.output + world.bot.output
