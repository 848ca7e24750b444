"""Root's hands: programs run as itself, as the bot or as the staging account."""

import os
import pwd
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gugabobo.errors import Refusal
from gugabobo.ops.deployment.plan import Plan

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
OUTPUT_KEPT = 1200


@dataclass(frozen=True)
class Account:
    user: pwd.struct_passwd
    plan: Plan

    def run(
        self,
        command: str | Sequence[str | Path],
        folder: Path,
        *,
        stdin: bytes = b"",
        environment: Mapping[str, str] | None = None,
    ) -> bytes:
        """Inherits no environment, and leaves nothing of its process group running.

        Output goes to files: a pipe would stay open as long as any child that holds it.
        """
        user, in_shell = self.user, isinstance(command, str)
        name = command if in_shell else " ".join(Path(word).name for word in command[:3])
        basics = {"PATH": PATH, "LANG": "C.UTF-8", "HOME": user.pw_dir}
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    command,
                    shell=in_shell,
                    cwd=folder,
                    env=basics | self.plan.environment | dict(environment or {}),
                    user=user.pw_uid,
                    group=user.pw_gid,
                    extra_groups=os.getgrouplist(user.pw_name, user.pw_gid),
                    umask=0o022,
                    start_new_session=True,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output if in_shell else errors,
                )
            except OSError as error:
                raise Refusal("deployment.command_failed", command=name, output=error) from None
            try:
                process.communicate(stdin, seconds := self.plan.step_seconds)
            except subprocess.TimeoutExpired:
                raise Refusal("deployment.command_slow", command=name, seconds=seconds) from None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            if not process.returncode:
                output.seek(0)
                return output.read()
            told = errors if errors.tell() else output
            told.seek(max(0, told.tell() - OUTPUT_KEPT))
            last = told.read().decode(errors="replace").replace("\0", "").strip()
            raise Refusal("deployment.command_failed", command=name, output=last)

    def own(self, folder: Path) -> None:
        """Follows no link, and leaves nothing that another account may write or run as this one."""
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in ("", *folders, *files)):
                os.lchown(path, self.user.pw_uid, self.user.pw_gid)
                if not path.is_symlink():
                    path.chmod(path.stat().st_mode & 0o755)


def accounts(plan: Plan) -> tuple[Account, Account, Account]:
    """Root's, the bot's and the staging account."""
    if os.geteuid():
        raise Refusal("deployment.needs_root")
    try:
        bot = pwd.getpwuid(plan.home.stat().st_uid)
    except (OSError, KeyError) as error:
        raise Refusal("deployment.bad_plan", path=plan.home, cause=error) from None
    with suppress(KeyError):
        if (staging := pwd.getpwnam(plan.staging_user)).pw_uid not in (0, bot.pw_uid):
            return Account(pwd.getpwuid(0), plan), Account(bot, plan), Account(staging, plan)
    raise Refusal("deployment.bad_user", user=plan.staging_user)
