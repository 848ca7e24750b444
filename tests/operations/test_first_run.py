import os
import re
import signal
import socket

import pytest

from tests.fakes.grafana import FakeGrafana
from tests.waiting import until


def hand_over(world, *names):
    """Takes settings out of the environment, for the test to give them as a person would."""
    return [world.env.pop(f"GUGABOBO_{name}") for name in names]


async def test_init_proves_each_answer_and_its_code_makes_the_first_owner(world):
    world.github.repository("web")
    key, bot, token, organisation, claude = hand_over(
        world,
        *("MOONSHOT_API_KEY", "TELEGRAM_BOT_TOKEN", "GITHUB_TOKEN"),
        *("GITHUB_ORGANIZATION", "CLAUDE_AUTH_TOKEN"),
    )
    hand_over(world, "OWNER_TELEGRAM_IDS", "OPENAI_API_KEY", "DEEPSEEK_API_KEY")
    answers = ["fr", "English", "deepseek", "a-wrong-key", "Kimi", key, bot, token]
    answers += [f"https://github.com/{organisation}/", claude]

    said = (await world.cli("init", stdin="\n".join(answers) + "\n")).stdout

    assert re.search("(?s)FAIL Models.*PASS Models.*PASS Telegram.*PASS GitHub.*PASS Models", said)
    saved = world.home / ".env"
    assert saved.stat().st_mode & 0o777 == 0o600
    assert key in saved.read_text() and "a-wrong-key" not in saved.read_text()
    code = re.search(r"GB(-\w{4}){3}", said)[0]

    await world.start()
    me, stranger = world.telegram.person(777), world.telegram.person(888)
    assert "gugabobo init" in await stranger.asks("GB-AAAA-BBBB-CCCC")
    assert "gugabobo init" in await me.asks(code[:4] + code[5:])
    assert "my owner" in await me.asks(code.lower())
    assert "my owner" not in await stranger.asks(code)
    assert "GUGABOBO_OWNER_TELEGRAM_IDS=777\n" in saved.read_text()
    assert code not in world.bot.output + "".join(call.text for call in world.models.calls)
    assert f"GitHub user: {world.github.login}\nGitHub organisation: {organisation}" in (
        world.bot.stdout
    )


async def test_init_refuses_an_answer_before_it_asks_the_next_question(world):
    world.github.repository("web")
    key, token, organisation = hand_over(
        world, "MOONSHOT_API_KEY", "GITHUB_TOKEN", "GITHUB_ORGANIZATION"
    )
    (world.home / ".env").write_text("GUGABOBO_LANGUAGE=en\nGUGABOBO_LLM_PROVIDER=glm\n")
    early = f"sk-{'a1B2' * 10}"
    answers = ["qwen", early, "", key, "a-wrong-token", token, "misspelt", "", organisation]

    said = (await world.cli("init", stdin="\n".join(answers) + "\n")).stdout

    assert "=qwen is not known" in said and "key for qwen" not in said and early not in said
    assert said.count("[moonshot]") == 3 and "[misspelt]" not in said
    assert said.index("FAIL GitHub") < said.index("organisation or user")
    saved = (world.home / ".env").read_text()
    assert token in saved and f"ORGANIZATION={organisation}" in saved


async def test_enter_skips_a_model_whose_name_failed(world):
    world.github.repository("web")
    hand_over(world, "MOONSHOT_API_KEY")
    said = (await world.cli("init", stdin="中文\nQwen/Qwen3-32B\n" + "\n" * 3)).stdout
    assert "openai/Qwen/Qwen3-32B" in said
    saved = (world.home / ".env").read_text()
    assert "Qwen" not in saved and "LANGUAGE=zh" in saved


async def test_enter_skips_a_fault_that_no_question_reaches(world):
    world.github.repository("web")
    world.configure(language="en", openai_api_key="a-wrong-key")
    said = (await world.cli("init", stdin="\n" * 2)).stdout
    assert re.search("(?s)FAIL Models.*Skipped.*Wrote", said)


CODE_KEYS = ("DEEPSEEK_API_KEY", "OPENAI_API_KEY", "CLAUDE_AUTH_TOKEN")


async def test_init_takes_any_code_provider_and_asks_again_for_the_one_that_failed(world):
    world.github.repository("web")
    key, *_ = hand_over(world, *CODE_KEYS)
    answers = ["en", "", "a-wrong-key", "", "", key]

    said = (await world.cli("init", stdin="\n".join(answers) + "\n")).stdout

    asked = re.findall(r"API key for (\w+)", said)
    assert asked == ["Anthropic", "OpenAI", "OpenAI", "Anthropic", "DeepSeek"]
    assert "does not accept the key" in said and "no code model" not in said
    saved = (world.home / ".env").read_text()
    assert f"DEEPSEEK_API_KEY={key}" in saved and "a-wrong-key" not in saved


async def test_init_says_so_when_github_is_left_with_no_code_model(world):
    world.github.repository("web")
    hand_over(world, *CODE_KEYS)
    said = (await world.cli("init", stdin="en\n\n")).stdout
    assert re.search("(?s)Wrote.*no code model", said)


async def test_init_asks_for_a_proxy_only_when_telegram_cannot_be_reached(world):
    world.github.repository("web")
    (bot,) = hand_over(world, "TELEGRAM_BOT_TOKEN")
    said = (await world.cli("init", stdin=f"en\n@my_bot\n7000000001:wrong\n{bot}\n")).stdout
    assert said.count("FAIL Telegram") == 2 and "PASS Telegram" in said
    assert said.count("Telegram · ") == 3 and "restart" not in said

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"telegram_proxy=http://127.0.0.1:{deaf.getsockname()[1]}"
        said = (await world.cli("init", "--set", proxy, stdin=f"{bot}\n\n")).stdout
    assert re.search("(?s)cannot be reached.*Telegram · .*Telegram · .*PASS Telegram", said)


def nobody_types():
    os.dup2(os.pipe()[0], 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)


async def test_ctrl_c_leaves_a_prompt_at_once(world):
    (world.home / "any.db").touch()
    for command in (["init"], ["db", "restore", "any.db"]):
        asking = await world.spawn(*command, prelude=nobody_types)
        await until(lambda asking=asking: "]:" in asking.stdout)
        asking.signal(signal.SIGINT)
        assert (await asking.ended(30)).code == 1 and "Traceback" not in asking.output


async def test_a_pasted_block_that_silences_the_bot_is_pointed_out(world):
    (bot, _) = hand_over(world, "TELEGRAM_BOT_TOKEN", "NAPCAT_ACCESS_TOKEN")
    mine = f"GUGABOBO_LANGUAGE=en\nGUGABOBO_TELEGRAM_BOT_TOKEN={bot}\nGUGABOBO_OPENAI_MODEL=mine\n"
    pasted = "GUGABOBO_OPENAI_MODEL=\nGUGABOBO_NAPCAT_REPLY_ENABLED=true\n"
    (world.home / ".env").write_text(f"{mine}{pasted}GUGABOBO_TELEGRAM_REPLY_ENABLED=false\n")

    doctor = await world.cli("doctor", ok=False)
    await world.start()
    await until(lambda: "GitHub user" in world.bot.stdout)

    for words in ("OPENAI_MODEL is in .env more", "on telegram are off", "received from QQ"):
        assert words in doctor.stdout and words in world.bot.stdout
    (world.home / ".env").write_bytes(mine.encode("utf-16"))
    told = (await world.cli("status", ok=False)).stderr
    assert "is not UTF-8" in told and "不是" in told


async def test_init_with_no_prompts_writes_nothing_that_it_could_not_prove(world):
    world.github.repository("web")
    token, *_ = hand_over(world, "GITHUB_TOKEN", "OWNER_QQ_IDS")
    init = ("init", "--no-input", "--set", "language=en", "--set")

    assert "FAIL GitHub" in (await world.cli(*init, "github_token=wrong", ok=False)).stdout
    assert not (world.home / ".env").exists()

    code = re.search(r"GB(-\w{4}){3}", (await world.cli(*init, f"github_token={token}")).stdout)[0]
    await world.start()
    me = world.qq.person(777)
    await me.says(code, group=world.qq.group(5))
    assert "my owner" not in await me.asks(code)


async def test_doctor_names_each_fault_with_a_remedy_and_changes_nothing(world):
    await world.add(FakeGrafana())
    repo = world.github.repository("web")
    repo.permissions[world.github.login] = "read"
    (policy := world.home / "policy").mkdir()
    (policy / "agents").mkdir()
    (policy / "gugabobo.yaml").write_text(f"repos:\n  {repo.full_name}:\n    agents: [dev]\n")
    (policy / "agents/dev.yaml").write_text(f"id: dev\nallowed_repos: [{repo.full_name}]\n")
    good = dict(world.env)
    world.configure(
        language="en",
        policy=policy,
        openai_api_key="a-wrong-key-0001",
        grafana_token="a-wrong-key-0002",
        runner_container_image="gugabobo-absent:none",
        telegram_token="a-wrong-key-0003",
    )

    found = await world.cli("doctor", "--json", ok=False)

    failed = [check for check in found.json if not check["ok"]]
    areas = ["settings", "models", *["repositories"] * 3, "runner", "grafana"]
    assert [check["area"] for check in failed] == areas
    assert all(check["remedy"] for check in failed)
    for cause in ("GUGABOBO_TELEGRAM_BOT_TOKEN?", "gugabobo:queued", "may not write", ": test"):
        assert cause in found.stdout
    assert "a-wrong-key" not in found.output + (await world.cli("config", "show")).output

    repo.permissions.pop(world.github.login)
    repo.label("gugabobo:queued")
    repo.check(repo.head_sha, "test (3.12)")
    world.env = good
    world.configure(policy=policy, runner_container_image="gugabobo-absent:none")
    again = (await world.cli("doctor", "--json", ok=False)).json
    assert [check["area"] for check in again if not check["ok"]] == ["runner"]
    assert not (world.home / "data/gugabobo.db").exists()
    assert all(line.startswith("GET") for line in world.github.requests)
    assert not world.telegram.count("getUpdates|set|delete")


async def test_a_full_width_colon_in_the_policy_is_named_with_its_line(world):
    (policy := world.home / "policy").mkdir()
    (policy / "gugabobo.yaml").write_text("reporting：verbose\n\nrepos: {}\n")
    world.configure(policy=policy)
    assert "第 1 行用了全角的「：」" in (await world.cli("config", "sync", ok=False)).stderr


async def test_a_good_code_key_is_kept_though_a_saved_one_fails(world):
    world.github.repository("web")
    key, *_ = hand_over(world, "DEEPSEEK_API_KEY", "OPENAI_API_KEY", "CLAUDE_AUTH_TOKEN")
    (saved := world.home / ".env").write_text("GUGABOBO_CLAUDE_AUTH_TOKEN=an-expired-key\n")
    await world.cli("init", stdin="\n".join(["", "", key, "", "", ""]) + "\n")
    assert f"GUGABOBO_DEEPSEEK_API_KEY={key}" in saved.read_text()


async def test_half_a_github_set_up_is_pointed_out(world):
    (organisation,) = hand_over(world, "GITHUB_ORGANIZATION")
    world.configure(language="en")
    assert "no scan looks for" in (await world.cli("init", "--no-input")).stdout
    (world.home / ".env").unlink()
    await world.start(github_organization=organisation, github_token=None)
    await until(lambda: "set GUGABOBO_GITHUB_TOKEN" in world.bot.stdout)


async def test_doctor_blames_no_token_when_github_is_away(world):
    world.github.fail(".", status=503, times=99)
    world.configure(language="en")
    checks = (await world.cli("doctor", "--json", ok=False)).json
    away = [check["remedy"] for check in checks if check["area"] in ("github", "repositories")]
    assert away and all("network" in remedy for remedy in away)


async def test_an_endless_budget_is_still_json(world):
    world.configure(daily_budget_usd="inf")
    assert (await world.cli("status", "--json")).json["daily_budget_usd"] == 1e9


async def test_a_stray_character_in_a_key_is_named(world):
    world.configure(moonshot_api_key="sk-abc。")
    said = (await world.cli("doctor", ok=False)).output
    assert "密钥里有中文" in said and "codec" not in said


async def test_init_writes_the_empty_admin_token_that_turns_administration_off(world):
    world.github.repository("web")
    await world.cli("init", "--no-input", "--set", "admin_token=")
    assert "GUGABOBO_ADMIN_TOKEN=" in (world.home / ".env").read_text().splitlines()


async def test_skipping_a_part_erases_nothing_that_was_saved(world):
    world.github.repository("web")
    key, *_ = hand_over(world, "DEEPSEEK_API_KEY", "MOONSHOT_API_KEY")
    hand_over(world, "TELEGRAM_BOT_TOKEN", "GITHUB_TOKEN")
    lines = ["GUGABOBO_LANGUAGE=en", f"GUGABOBO_DEEPSEEK_API_KEY={key}"]
    lines += ["GUGABOBO_TELEGRAM_BOT_TOKEN=7000000001:failing", "GUGABOBO_GITHUB_TOKEN=failing"]
    (saved := world.home / ".env").write_text("\n".join(lines) + "\n")

    said = (await world.cli("init", stdin="deepseek\n\n7000000001:mistyped\n" + "\n" * 6)).stdout

    assert {*lines, "GUGABOBO_LLM_PROVIDER=deepseek"} <= set(saved.read_text().splitlines())
    assert said.count("Skipped, though it still fails") == 2


@pytest.mark.slow
async def test_init_beside_a_running_bot_says_to_restart_it(world):
    await world.start(language="en", github_token=None, github_organization=None)
    assert "restart it" in (await world.cli("init", "--no-input")).stdout
    assert "running already" in (await world.cli("serve", ok=False)).stderr


async def test_the_home_page_says_that_scans_have_no_code_model(world):
    await world.start(claude_auth_token=None, openai_api_key=None, deepseek_api_key=None)
    assert "CLAUDE_AUTH_TOKEN" in (await world.http.get("/dashboard")).text
