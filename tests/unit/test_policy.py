import codecs
import json
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import jsonschema
import pytest
import yaml

from gugabobo.config import Settings
from gugabobo.config.policy import Grant, files, loader
from gugabobo.config.policy.choices import Choices
from gugabobo.config.policy.routing import Trigger
from gugabobo.config.policy.schema import schemas
from gugabobo.config.policy.sources import kinds
from gugabobo.errors import Refusal
from gugabobo.locales import Catalog
from gugabobo.policy.keeper import Keeper, check_schedule, read_folder
from gugabobo.tasks.projects import phrases
from gugabobo.tasks.projects.sources import Source, source
from gugabobo.tasks.projects.terms import terms

ROOT = Path(__file__).parents[2]
STARTER, _ = read_folder(str(ROOT / "examples/policy"))
COMMENT, PUSH, OPEN_PR = Grant.COMMENT, Grant.PUSH, Grant.OPEN_PR


def load(changes=None, base=STARTER, language="en"):
    changed = {
        path: text.encode() if isinstance(text, str) else text
        for path, text in (changes or {}).items()
    }
    return loader.load({**base, **changed}, Catalog(language), check_schedule)


def edited(path, old, new):
    assert old in STARTER[path].decode()
    return {path: STARTER[path].decode().replace(old, new)}


def test_the_published_schemas_are_current_and_accept_the_starter_policy():
    for name, text in schemas().items():
        assert (ROOT / "docs/schema" / name).read_text() == text
    for path in (ROOT / "examples/policy").rglob("*.yaml"):
        named = path.read_text().splitlines()[0].partition("$schema=")[2]
        schema, data = (
            json.loads((path.parent / named).read_text()),
            yaml.safe_load(path.read_text()),
        )
        jsonschema.validate(data, schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(data | {"shedule": 1}, schema)


def test_long_spellings_of_grants_load_as_the_short_ones():
    policy = load(
        edited(
            "agents/engineer.yaml",
            "[comment, open-issue, push, open-pr]",
            "[read_issues, comment_issues, checkout_repo, commit, push_branch, create_pr,"
            " gh-issue]",
        )
    )
    assert policy == load()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n").rstrip() + b"\r\n",
        lambda text: text.replace(b"acme/web", b"Acme/WEB", 1),
        lambda text: text.replace(b"acme/", "acme／".encode()).replace(b"[engi", "[ｅngi".encode()),
    ],
    ids=["bom", "crlf", "notepad", "case", "full-width"],
)
def test_a_policy_is_the_same_however_it_was_saved(saved):
    chinese = edited(
        "agents/engineer.yaml", "Change only", "只改需要改的：别的不动。\n  Change only"
    )
    clean = {**STARTER, **{path: text.encode() for path, text in chinese.items()}}
    policy = load({path: saved(text) for path, text in clean.items()})
    assert policy == load(clean)
    assert "只改需要改的：别的不动。\n" in policy.agents["engineer"].instructions
    assert policy.repo("ACME/Web").agents == ("engineer", "reviewer")


WEB, ENGINEER, REPOS = "projects/web.yaml", "agents/engineer.yaml", "policies/repos.yaml"
TRIGGERS = "routing/comment-triggers.yaml"
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
ECHOES = f"triggers: [{{pattern: &s {'x' * 100_000}}}{', {pattern: *s}' * 100}]"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (edited(WEB, "schedule:", "shedule:"), [WEB, "shedule", "Did you mean schedule?"]),
        (edited(WEB, "0 * * * *", "61 * * * *"), [f"{WEB}: schedule:", "Hourly is"]),
        (edited(WEB, "max_turns: 40", "timezone: Asia/Beijing"), [f"{WEB}: timezone:"]),
        (edited(WEB, "max_turns: 40", "max_turns: 0"), [f"{WEB}: max_turns:", "greater than 0"]),
        (edited(WEB, "gh-label", "gh-labels"), ["sources[1]:", "Did you mean gh-label?"]),
        (edited(WEB, "done_label", "done-label"), ["sources[1].labels[0]:", "mean done_label?"]),
        (edited(WEB, "scan-todos", "scan-todo"), ["sources[2].targets[2]:", "mean scan-todos?"]),
        (edited(WEB, "scan-todos", "review-app-logs"), ["sources[2]:", "Add logs."]),
        (edited(WEB, "grant: [comment]", "grant: [coment]"), ["grant:", "mean comment?"]),
        (edited(WEB, "grant: [comment]", "grant: comment"), ["grant:", "must be a list"]),
        (edited(WEB, "agent: engineer", "agent: enginer"), ["agent:", "mean engineer?"]),
        (edited(WEB, "agent: engineer", "agent: reviewer"), ["sources[0]:", "Add open-issue"]),
        (edited(WEB, "acme/web", "acme/wbe"), [f"{WEB}: repo:", "allowlist", "mean acme/web?"]),
        (
            edited(ENGINEER, "allowed_repos: [acme/web, acme/api]", ""),
            ["allowed_repos:", "required"],
        ),
        (
            edited(ENGINEER, "acme/web, ", ""),
            [f"{WEB}: agent:", "engineer may not work on acme/web"],
        ),
        (edited(ENGINEER, "migration", "migrate"), [f"{ENGINEER}: skills:", "mean migration?"]),
        (edited(ENGINEER, "runtime: claude", "runtime: command"), [ENGINEER, "go together"]),
        (edited(REPOS, "acme/api", "ACME/web"), [REPOS, "repeats ACME/web"]),
        (edited(REPOS, "acme/api", "api"), [REPOS, "owner/repo"]),
        (edited(TRIGGERS, '"@engineer"', "@engineer"), [TRIGGERS, "Line 3", "quote"]),
        (edited(TRIGGERS, "agent: reviewer", "agent: review"), [TRIGGERS, "mean reviewer?"]),
        (
            {"policies/more.yaml": "reporting: verbose"},
            ["more.yaml: reporting: gugabobo.yaml already"],
        ),
        ({"policies/more.yaml": "repos：{}"}, ["policies/more.yaml", "colon"]),
        ({"policies/more.yaml": "# 中文".encode("gbk")}, ["policies/more.yaml", "UTF-8"]),
        ({"policies/more.yaml": LAUGHS}, ["policies/more.yaml", "expands"]),
        ({"policies/more.yaml": "[" * 5000}, ["policies/more.yaml", "nests"]),
        ({"policies/more.yaml": ECHOES}, ["policies/more.yaml", "aliases expand"]),
        (edited(WEB, "max_turns: 40", "timezone: Asia"), [f"{WEB}: timezone:", "Asia/Shanghai"]),
        (edited(WEB, "grant: [comment]", "grant:"), [WEB, "Write [] to allow nothing"]),
        ({"policies/more.yaml": "allowed_operations:\n# - comment"}, ["Line 1", "Write []"]),
        (edited(WEB, "- ai-review", "- ai-review, ai-fix"), ["labels[2].label:", "comma"]),
        (edited(WEB, "ai-dev-done", "AI-dev"), ["sources[1]:", "two meanings"]),
        ({"policies/more.yaml": "labels: {done: gugabobo:queued}"}, ["labels:", "two meanings"]),
        (edited(WEB, "agent: engineer", "agent：engineer"), [WEB, "Line 5 has a full-width ："]),
        (edited(WEB, "repo: acme", "repo：acme"), ["Line 3 has a full-width ："]),
        (edited(WEB, "agent: engineer", "agent engineer"), ["Line 5 is not YAML"]),
        (edited(WEB, "agent: ", "agent:\u3000"), ["Line 5 has a full-width space"]),
        (edited(REPOS, "  acme/web", "\u3000acme/web"), ["Line 3 has a full-width space"]),
        (edited(WEB, "- type: gh-label", "- type：gh-label"), ["Line 13 has a full-width ："]),
        (edited(WEB, "- ai-review", "- label：ai-review"), ["Line 19 has a full-width ："]),
        (edited(WEB, "- ai-review", "－ ai-review"), ["Line 19 has a full-width －"]),
        (edited(WEB, "- ai-review", "- ai-review ＃审查"), ["Line 19 has a full-width ＃"]),
        (edited(WEB, "comment, open", "comment，open"), ["Line 12 has a full-width ，"]),
        (edited(WEB, "[comment]", "[comment】"), ["Line 9 has a full-width 】"]),
        (edited(WEB, "[comment]", "【comment】"), ["grant:", "half-width brackets"]),
        (edited(WEB, '* *"', "* *”"), ["Line 4 has a full-width ”"]),
        (edited(TRIGGERS, '"@engineer"', "“@engineer”"), ["Line 3 has a full-width “"]),
        (edited(REPOS, "required_checks: [test]", "protected_paths: [ops\\]"), ["as in .gitig"]),
        (edited(REPOS, "required_checks: [test]", "review_skip: ['[z-a]']"), ["review_skip[0]"]),
        ({"skills/empty/notes.md": ""}, ["skills/empty/SKILL.md", "required"]),
    ],
)
def test_a_mistake_is_named_with_its_file_its_key_and_a_mend(changes, expected):
    with pytest.raises(Refusal) as refusal:
        load(changes)
    assert [part for part in expected if part not in str(refusal.value)] == [], str(refusal.value)
    with pytest.raises(Refusal):
        load(changes, language="zh")


@pytest.mark.parametrize(
    ("path", "meant"),
    [
        ("permissions.yaml", "policies/permissions.yaml"),
        ("policy/permissions.yml", "policies/permissions.yaml"),
        ("Project/api.yaml", "projects/api.yaml"),
        ("agents/triage.yaml.txt", "agents/triage.yaml"),
        ("gugabobo.toml", "gugabobo.yaml"),
        ("mkdocs.yml", None),
        ("profile/links.yaml", None),
        ("agents/README.md", None),
    ],
)
def test_a_file_in_the_wrong_place_does_not_go_unread_in_silence(tmp_path, path, meant):
    (file := tmp_path / path).parent.mkdir(exist_ok=True)
    file.write_text("allowed_operations: [comment]")
    found, _ = read_folder(str(tmp_path))
    if meant:
        with pytest.raises(Refusal, match=f"{path}: .* Did you mean {meant}"):
            load(found)
    else:
        assert load(found) == load()


@pytest.mark.parametrize(
    "changes",
    [
        edited(WEB, "- ai-review", "- 【类型：审查】"),
        edited(WEB, "- ai-review", '- "“审查”"'),
        edited(WEB, "Say whether this update is safe to merge, and why.", "“能合并吗，为什么”"),
    ],
)
def test_full_width_marks_may_stand_in_labels_and_prose(changes):
    assert load(changes) != load()


def test_a_time_zone_is_read_in_any_letter_case():
    policy = load(edited(WEB, "max_turns: 40", "timezone: asia/shanghai"))
    assert policy.projects["web"].timezone.key == "Asia/Shanghai"
    policy = load(edited(WEB, "max_turns: 40", "timezone: 北京"))
    assert policy.projects["web"].timezone.key == "Asia/Shanghai"


def test_a_link_cannot_bring_a_file_of_the_host_into_a_skill(tmp_path):
    (skill := tmp_path / "policy/skills/a").mkdir(parents=True)
    (tmp_path / "private").write_text("private")
    (skill / "SKILL.md").symlink_to(tmp_path / "private")
    with pytest.raises(Refusal, match="outside the folder"):
        files.listing(tmp_path / "policy")


@pytest.mark.parametrize(("name", "target"), [("team", ""), ("limits.yaml", "moved.yaml")])
def test_rules_behind_a_link_out_of_the_folder_are_not_passed_over(tmp_path, name, target):
    (policies := tmp_path / "policy/policies").mkdir(parents=True)
    (shared := tmp_path / "shared").mkdir()
    (shared / "limits.yaml").write_text("allowed_operations: [comment]")
    (policies / name).symlink_to(shared / target)
    with pytest.raises(Refusal, match=f"policies/{name} links to"):
        files.listing(tmp_path / "policy")


def test_an_edit_that_could_not_be_read_at_first_counts_once_it_can(tmp_path, monkeypatch):
    (file := tmp_path / "gugabobo.yaml").write_text("allowed_operations: [comment, push]")
    keeper = Keeper(SimpleNamespace(settings=Settings(policy=str(tmp_path)), text=Catalog("en")))

    def allowed():
        keeper.expire()
        return keeper.current().rules.allowed_operations

    assert allowed() == {COMMENT, PUSH}
    file.write_text("allowed_operations: [comment]")
    with monkeypatch.context() as locked:  # no mode keeps root out
        locked.setattr(Path, "read_bytes", Mock(side_effect=PermissionError))
        assert allowed() == {COMMENT, PUSH}
    assert allowed() == {COMMENT}


def test_a_grant_is_capped_by_the_profile_the_repository_and_the_whole_policy():
    def granted(policy, **choices):
        return terms(policy, Settings(), "Acme/API", Choices(**choices)).grant

    assert granted(load()) == {COMMENT, Grant.OPEN_ISSUE, PUSH, OPEN_PR}
    assert granted(load(), grant=["comment", "merge"]) == {COMMENT}
    assert granted(load(), grant=[]) == set()
    assert granted(load(), agent="reviewer", grant=["comment", "push"]) == {COMMENT}
    capped = edited(REPOS, "required_checks: [test]", "allowed_operations: [comment, push]")
    assert granted(load(capped)) == {COMMENT, PUSH}
    everywhere = {"policies/permissions.yaml": "allowed_operations: [comment, open-issue]"}
    assert granted(load(capped | everywhere)) == {COMMENT}
    silent = edited("agents/reviewer.yaml", "allowed_operations: [comment]", "")
    assert granted(load(silent), agent="reviewer") == {COMMENT}
    with pytest.raises(Refusal, match="No agent may work"):
        terms(load(), Settings(), "acme/other", Choices())


@pytest.mark.parametrize(
    ("comment", "agent"),
    [
        ("@engineer", "engineer"),
        ("Thanks.\r\n\r\n@Engineer, please fix", "engineer"),
        ("＠engineer请修一下", "engineer"),
        ("@reviewer  review", "reviewer"),
        ("@reviewer why?", "helper"),
        ("/gugabobo run Triage now", "triage"),
        ("/gugabobo run 工程师", "工程师"),
        ("/gugabobo run", None),
        ("@engineering", False),
        ("@engineer-team look", False),
        ("ask @engineer later", False),
        ("> @engineer\n\nno", False),
        ("```\n@engineer\n```", False),
        ("`@engineer` starts it", False),
        ("<!--\n@engineer\n-->", False),
        ("/gugabobo running late", False),
    ],
)
def test_a_trigger_starts_a_line_of_the_writers_own_words(comment, agent):
    patterns = {"@engineer": "engineer", "@reviewer": "helper", "@reviewer review": "reviewer"}
    found = phrases.trigger(comment, [Trigger(pattern=p, agent=a) for p, a in patterns.items()])
    assert (found.agent if found else False) == agent


@pytest.mark.parametrize("kind", kinds())
def test_each_kind_of_source_has_its_module(kind):
    assert isinstance(source(kind), Source)
