import asyncio
import os
import subprocess

import pytest

from gugabobo.errors import Refusal
from tests.fakes.github import TOKEN
from tests.fakes.github.git import ENV


async def git(folder, token, *arguments):
    helper = f"credential.helper=!f() {{ echo username=x-access-token; echo password={token}; }}; f"
    author = ["-c", "user.name=bot", "-c", "user.email=bot@example.test"]
    command = ["git", "-C", folder, "-c", helper, *author, *arguments]
    return await asyncio.to_thread(subprocess.run, command, env=ENV, capture_output=True, text=True)


async def names(client, owner="ACME"):
    return [repo.name for repo in await client.repositories(owner)]


@pytest.mark.parametrize("kind", ["organisation", "user", "app", "app of a user"])
async def test_private_repositories_are_found_for_every_kind_of_account(github, connect, kind):
    github.is_organisation = "user" not in kind
    github.repository("secret", files={})
    github.repository("Open", files={}, private=False)
    github.repository("theirs", files={}, owner="elsewhere")
    client = connect(**(github.install_app() if "app" in kind else {}))
    assert await names(client) == ["Open", "secret"]
    me = await client.identity()
    assert me.is_me(github.login.upper())
    assert me.email == f"{me.id}+{github.login}@users.noreply.127.0.0.1"


async def test_a_push_lands_though_the_apps_token_expired_since_the_clone(
    github, connect, repo, tmp_path
):
    client, clone = connect(**github.install_app()), tmp_path / "clone"
    pr = repo.open_pr(branch="fix")
    url = (await client.repo("acme/web").info()).clone_url
    await git(tmp_path, old := await client.token(), "clone", "-b", "fix", url, clone)
    await git(clone, old, "commit", "--allow-empty", "-m", "More")
    assert await client.token() == old

    github.expire_tokens()
    assert "Authentication failed" in (await git(clone, old, "push")).stderr
    new = await client.token()
    assert (await git(clone, new, "push")).returncode == 0
    assert pr.commits[-1]["message"] == "More"

    (clone / ".github/workflows").mkdir(parents=True)
    (clone / ".github/workflows/ci.yml").write_text("on: push")
    await git(clone, new, "add", ".")
    await git(clone, new, "commit", "-m", "Change CI")
    assert "`workflow` scope" in (await git(clone, new, "push")).stderr

    github.expire_tokens()
    await client.repo("acme/web").comment(1, "Once")
    assert len(pr.comments) == 1


async def test_the_gh_login_is_asked_for_the_configured_host(connect, repo, tmp_path, monkeypatch):
    (gh := tmp_path / "gh").write_text("#!/bin/sh\nexit 1")
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    client = connect(github_auth="gh", GITHUB_TOKEN="")
    with pytest.raises(Refusal, match="gh auth login"):
        await names(client)
    gh.write_text(f'#!/bin/sh\n[ "$*" = "auth token --hostname 127.0.0.1" ] && echo {TOKEN}')
    assert await names(client) == ["web"]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"GITHUB_TOKEN": ""}, "GitHub is not set up"),
        ({"GITHUB_TOKEN": "ghp_wrong"}, "Bad credentials"),
        ({"GITHUB_TOKEN": "“ghp_quoted”"}, "Copy it again"),
        ({"github_auth": "app"}, "GITHUB_APP_ID"),
    ],
)
async def test_wrong_credentials_say_what_to_mend(connect, settings, advice):
    with pytest.raises(Refusal, match=advice):
        await names(connect(**settings))


async def test_an_apps_key_may_be_saved_on_windows_but_must_be_a_key(github, connect, repo):
    settings = github.install_app()
    key = settings["github_app_private_key_file"]
    key.write_text(key.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert await names(connect(**settings)) == ["web"]
    with pytest.raises(Refusal, match="not installed on elsewhere"):
        await names(connect(**settings, GITHUB_ORGANIZATION="elsewhere"))
    key.write_text("not a key")
    with pytest.raises(Refusal, match="private key from"):
        await names(connect(**settings))
