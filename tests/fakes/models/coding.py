"""A model that has the real Claude Code or Codex write files, with the tools that each offers."""

import json
import shlex

from tests.fakes.models.script import Reply


def is_coding(call):
    return bool({"Write", "exec_command", "exec"} & set(call.tools))


def coder(files, says):
    def answer(call):
        steps = _claude(files) if "Write" in call.tools else _codex(call, files)
        done = len(call.results)
        for tools in filter(None, steps):
            if done < len(tools):
                return Reply(tools=tools)
            done -= len(tools)
        return says(call) if callable(says) else says

    return answer


def _claude(files):
    """It overwrites only a file that it has read."""
    assert None not in files.values(), "Claude Code has no tool that deletes a file"
    paths = {f"/workspace/{path}": text for path, text in files.items()}
    return [
        [("Read", {"file_path": path}) for path in paths],
        [("Write", {"file_path": path, "content": text}) for path, text in paths.items()],
    ]


def _codex(call, files):
    def command(path, text):
        if text is None:
            return f"rm {path}"
        return f'mkdir -p "$(dirname {path})" && printf %s {shlex.quote(text)} > {path}'

    script = " && ".join(command(shlex.quote(path), text) for path, text in files.items())
    if "exec_command" in call.tools:
        tool = ("exec_command", {"cmd": script})
    else:
        tool = ("exec", f"text(await tools.exec_command({json.dumps({'cmd': script})}))")
    return [[tool]] if files else []
