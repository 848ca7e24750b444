import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from gugabobo import envfile
from gugabobo.config.environment import SettingsSource
from gugabobo.db.schema import migrate
from gugabobo.errors import Forbidden, Refusal
from gugabobo.ops import settings_file
from gugabobo.people.roles import ADMINISTRATOR, BOT
from gugabobo.people.tables import AuditEntry
from gugabobo.policy.keeper import read_folder
from gugabobo.services import Services

CLEAN = "GUGABOBO_LANGUAGE=en\nGUGABOBO_OWNER_QQ_IDS=12,34\nGUGABOBO_API_PORT=9000\n"


def read(tmp_path, text):
    (path := tmp_path / ".env").write_bytes(text if isinstance(text, bytes) else text.encode())
    return SettingsSource(path, {})


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        CLEAN.replace("GUGABOBO", "  export GUGABOBO").replace("=", " = "),
        CLEAN.replace("GUGABOBO", "set GUGABOBO"),
        CLEAN.lower().replace("=en", "=EN"),
        CLEAN.replace("=", "＝").replace("12,34", "１２，３４").replace("9000", "９０００"),
        CLEAN.replace("=", "=“").replace("\n", "” # 注释\n\n"),
        CLEAN.replace("=", '="').replace("\n", '"\n'),
        CLEAN + "GUGABOBO_POLICY=   # none yet\nOTHER: program's line\n",
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    assert read(tmp_path, saved).current() == read(tmp_path, CLEAN).current()


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    settings = read(tmp_path, "GUGABOBO_DATA_DIR=~/data\nGUGABOBO_SANDBOX_DIR=~/box\n").current()
    assert (settings.data_dir, settings.sandbox_dir) == (tmp_path / "data", tmp_path / "box")


def test_a_policy_keeps_the_name_under_which_its_last_good_copy_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "policy").mkdir()
    (tmp_path / "policy/gugabobo.yaml").write_text("version: 1\n")
    assert read(tmp_path, "GUGABOBO_POLICY=~/policy\n").current().policy == "~/policy"
    assert list(read_folder("~/policy")[0]) == ["gugabobo.yaml"]
    with pytest.raises(Refusal, match="~no-one"):
        read_folder("~no-one/policy")


def test_data_in_a_folder_named_with_a_tilde_is_still_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (stored := tmp_path / "~" / "data").mkdir(parents=True)
    assert read(tmp_path, "GUGABOBO_DATA_DIR=~/data\n").current().data_dir.absolute() == stored


@pytest.mark.parametrize("path", [r"C:\new\bot", r".\temp\new", r"\\nas\bot", "D:\\bot\\"])
def test_a_windows_path_keeps_its_backslashes(tmp_path, path):
    doubled = path.replace("\\", "\\\\")
    for written in (path, f'"{path}"', f'"{path}" # mine', f'"{doubled}"'):
        assert read(tmp_path, f"GUGABOBO_POLICY={written}\r\n").current().policy == path


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.encode("utf-16-le"), "UTF-8"),
        (f"# 我的设置\n{CLEAN}".encode("gbk"), "UTF-8"),
        (CLEAN + "\nGUGABOBO_DISABLED: true\n", "Line 5"),
        (CLEAN + 'GUGABOBO_POLICY="open\n', "Line 4"),
        (CLEAN + "GUGABOBO_RETENTION_DAYS=1\n", "GUGABOBO_RETENTION_DAYS"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(tmp_path, saved, cause):
    with pytest.raises(Refusal) as refusal:
        read(tmp_path, saved)
    assert cause in str(refusal.value)


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    source = read(tmp_path, CLEAN + "GUGABOBO_TELEGRAM_TOKEN=x\nGUGABOO_API_HOST=x\nPATH=/bin\n")
    assert source.unknown_names() == {
        "GUGABOBO_TELEGRAM_TOKEN": "GUGABOBO_TELEGRAM_BOT_TOKEN",
        "GUGABOO_API_HOST": "GUGABOBO_API_HOST",
    }


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text("a1 #'\"\\$=“”中:C", max_size=12).map(str.strip))
def test_whatever_is_written_is_read_back(value):
    text = envfile.edited("A=old # note\nB=stays", {"A": value, "C": value})
    assert envfile.values(text, None) == {"A": value, "B": "stays", "C": value}
    assert "# note" in text


@pytest.fixture
def services(tmp_path):
    (path := tmp_path / ".env").write_bytes(
        "\ufeff# 我的设置\r\n\r\nGUGABOBO_LANGUAGE=zh  # or en\r\n"
        "GUGABOBO_OPENAI_API_KEY='hunter2-hunter2'\r\n"
        "GUGABOBO_GRAFANA_URL=https://me:pw@grafana.test".encode()
    )
    path.chmod(0o640)
    environ = {"GUGABOBO_DATA_DIR": str(tmp_path / "data"), "GUGABOBO_DISABLED": "false"}
    migrate((services := Services(SettingsSource(path, environ))).db)
    yield services
    services.db.close()


def change(services, actor=ADMINISTRATOR, **changes):
    with services.db.transaction() as tx:
        return settings_file.change(tx, services, actor, changes)


def test_a_change_keeps_comments_and_permissions_and_is_audited(services):
    path = services.source.path
    before = path.read_bytes()

    changed = change(services, language="en", GUGABOBO_OWNER_QQ_IDS=[1, 2])

    assert [entry.value for entry in changed] == ["en", "1,2"]
    assert (
        path.read_bytes() == before.replace(b"=zh", b"=en") + b"\r\nGUGABOBO_OWNER_QQ_IDS=1,2\r\n"
    )
    assert path.stat().st_mode & 0o777 == 0o640
    with services.db.transaction() as tx:
        assert tx.scalar(select(AuditEntry)).detail == {"before": "zh", "after": "en"}


def test_secrets_are_shown_only_as_set_or_not(services):
    services.source.override(runner_setup_env="A=1 CARGO_REGISTRIES_MIRROR_TOKEN=abc")
    values = {entry.name: entry.value for entry in settings_file.shown(services)}
    assert values["GUGABOBO_RUNNER_SETUP_ENV"] == "A=1 CARGO_REGISTRIES_MIRROR_TOKEN=[redacted]"
    assert values["GUGABOBO_OPENAI_API_KEY"] == "[redacted]" and not values["GUGABOBO_GITHUB_TOKEN"]
    assert values["GUGABOBO_GRAFANA_URL"] == "https://[redacted]@grafana.test"
    assert len(values) == len(type(services.settings).model_fields)


@pytest.mark.parametrize(
    ("name", "value", "key"),
    [
        ("retention_days", "soon", "invalid"),
        ("langauge", "en", "misspelt"),
        ("github_token", "new", "host_only"),
        ("openai_base_url", "https://elsewhere.test", "host_only"),
        ("disabled", True, "outranked"),
        ("github_organization", "x\nGUGABOBO_ADMIN_TOKEN=mine", "not_one_line"),
        ("github_organization", "hunter2-hunter2", "looks_secret"),
    ],
)
def test_one_bad_change_leaves_the_file_alone(services, name, value, key):
    before = services.source.path.read_bytes()
    with pytest.raises(Refusal) as refusal:
        change(services, backups_kept=3, **{name: value})
    assert refusal.value.key == f"config.{key}"
    with pytest.raises(Forbidden):
        change(services, BOT, language="en")
    assert services.source.path.read_bytes() == before
