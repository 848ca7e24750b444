"""A server as the installer leaves it, with a shell script in the place of systemd."""

import json
import os
import pwd
import shlex
import shutil
import sys
import sysconfig
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from gugabobo import envfile
from tests.operations.shell import run
from tests.waiting import until
from tests.world import leaks

BOT, STAGING = pwd.getpwnam("daemon"), "nobody"
# The release's own code, on the tests' libraries: downloading those is tested elsewhere.
INSTALL = f"""set -e
{os.path.realpath(sys.executable)} -m venv --without-pip .venv
program=.venv/bin/gugabobo
site=$(echo .venv/lib/*/site-packages)
printf '%s\\n' "$PWD" "$PWD/adapters" \\
    'import site; site.addsitedir("{sysconfig.get_path("purelib")}")' > "$site/release.pth"
printf '#!%s\\nfrom gugabobo.cli import main\\nmain()\\n' "$PWD/.venv/bin/python" >"$program"
chmod +x "$program"
.venv/bin/python -m compileall -q gugabobo adapters
"""
SERVICE = """cd "$(dirname "$0")"
if [ "$1" = start ]; then
    cd home
    setsid -f sh -c 'echo $$ > ../pid; exec setpriv --reuid daemon --regid daemon --clear-groups \\
        ../current/.venv/bin/gugabobo serve' >> ../service.log 2>&1
    until [ -s ../pid ]; do sleep 0.05; done
elif [ -s pid ]; then
    kill "$(cat pid)" 2>/dev/null
    while grep -qs gugabobo "/proc/$(cat pid)/cmdline"; do sleep 0.05; done
    rm pid
fi
"""


class Server:
    def __init__(self, world, root):
        self.world, self.root, self.home = world, root, root / "home"

    async def install(self, repo):
        self.root.chmod(0o755)
        self.home.mkdir(mode=0o700)
        self.world.configure(data_dir=self.home / "data")
        settings = {k: v for k, v in self.world.env.items() if k.startswith("GUGABOBO_")}
        envfile.write(self.home / ".env", envfile.edited("", settings))
        for path in (self.home, self.home / ".env"):
            os.chown(path, BOT.pw_uid, BOT.pw_gid)
        (release := self.root / "releases" / repo.head_sha).mkdir(parents=True)
        archive = f"git -C {shlex.quote(str(repo.git.path))} archive {repo.head_sha} | tar -x"
        await run("sh", "-c", f"{archive} && sh install.sh", cwd=release)
        (release / "REVISION").write_text(repo.head_sha)
        for link in ("current", "good"):
            (self.root / link).symlink_to(release)
        (self.root / "service.sh").write_text(SERVICE)
        self.plan()
        await self.service("start")
        await self.serving()

    def plan(self, **more):
        plan = {
            "home": str(self.home),
            "staging_user": STAGING,
            "steps": ["sh install.sh", "sh check.sh"],
            "stop": "sh service.sh stop",
            "start": "sh service.sh start",
        }
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in (plan | more).items()]
        proxies = [f'{name} = "{self.world.env[name]}"\n' for name in ("HTTPS_PROXY", "NO_PROXY")]
        (self.root / "deploy.toml").write_text("".join([*lines, "[environment]\n", *proxies]))

    async def service(self, action):
        env = {name: self.world.env[name] for name in ("PATH", "HTTPS_PROXY", "NO_PROXY")}
        await run("sh", self.root / "service.sh", action, env=env)

    @property
    def deployer(self):
        return [self.root / "good/.venv/bin/gugabobo", "deployment", "run", "--root", self.root]

    async def deploy(self, *options, ok=True):
        """With the bot's secrets in its own environment, which it must not pass on."""
        return await run(*self.deployer, *options, ok=ok, env=self.world.env)

    async def cli(self, *arguments):
        program = self.root / "current/.venv/bin/gugabobo"
        how = {"cwd": self.home, "user": BOT.pw_uid, "env": {"PATH": os.environ["PATH"]}}
        return await run(program, *arguments, **how)

    async def health(self):
        response = await self.world.answer_to("/health")
        return response.json() if response else {}

    async def serving(self):
        """The revision that is at work."""

        async def running():
            return (report := await self.health()).get("phase") == "running" and report

        report = await until(running, "the service to run", 120)
        await self.world.qq.connect(self.world.url)
        return report["revision"]


@asynccontextmanager
async def server_with(world, repo):
    # Not under pytest's own folder, which other accounts cannot enter.
    server = Server(world, Path(tempfile.mkdtemp(prefix="gugabobo-server-")))
    try:
        await server.install(repo)
        yield server
        written = leaks.files(*server.home.rglob("*"), server.root / "service.log")
        assert not leaks.found(world, world.secrets, written)
    finally:
        if (log := server.root / "service.log").exists():
            await server.service("stop")
            print(log.read_text()[-5000:])
        shutil.rmtree(server.root)
