"""Feeds our parsers long, repetitive text under a cap on memory and processor time.

Linear work takes a moment at this length. Work that grows with its square takes many minutes.
"""

import resource
import signal
import sys
from contextlib import suppress

LENGTH = 200_000
SECONDS_FOR_ONE = 10
RUNS = (" ", ":", "#", "1", "a", "。", "\n", "a ", ": ", " #", "/", "-", ".", "?", "@", "a/", "了")
MARKUP = (
    *"`*_[<>&|~\\$",
    "[a](",
    "![",
    "<!--",
    "```\n",
    "> ",
    "- ",
    "@a",
    "[CQ:a,",
    "http://",
    "#1 ",
)
OPENINGS = (
    *("", "同意", "同意合并", "/merge 1", "拒绝合并", "/reject 1", "撤回批准", "/diff", "/approve"),
    *(
        "/revise",
        "/revise ",
        "改一下",
        "改一下 #1",
        "fix ",
        "fix a/b#1",
        "修复",
        "记住",
        "remember ",
    ),
    *("please", "全局记住", "/memories ", "/forget ", "确认发送", "/send", "/discard", "/unremind"),
    *("/timezone ", "设置时区", "/link", "绑定账号", "反馈", "/feedback ", "/access ", "/start"),
    "gugabobo",
)


def commands():
    from gugabobo.chat.commands import COMMANDS
    from gugabobo.chat.phrases import after_wake_word, narrow

    def read(text):
        after_wake_word(text, ["gugabobo"])
        plain = narrow(text)
        for command in COMMANDS:
            command.phrase._pattern.fullmatch(plain)

    return read, OPENINGS, RUNS


def secrets():
    from gugabobo.chat.memory import secrets
    from gugabobo.config import Settings

    settings = Settings()
    shapes = ("sk-", "ghp_", "1", "-----BEGIN PRIVATE KEY-----", "GB-AAAA-AAAA-AAAA ", "password:")
    return lambda text: secrets.are_in(settings, text), ("", "密码是"), (*RUNS, *shapes)


def reports():
    from gugabobo.sandbox import RUNTIMES
    from gugabobo.tasks.fix import report

    def read(text):
        report.parse(text)
        for runtime in RUNTIMES.values():
            runtime.answer(text)

    return read, ("", '{"success": '), ("{", "[", '{"a":', '{"', " ", "{ ", "9", '"', "{}\n")


def cq_codes():
    from gugabobo_onebot import segments

    return segments.read, ("", "[CQ:at"), ("[CQ:", "[CQ:a,", ",a=", ",", "&amp;", "[CQ:a]", "a")


def github_text():
    from gugabobo.github.text import defuse, fit

    return lambda text: fit(defuse(text[:70_000]), "<!-- mark -->"), ("",), (*RUNS, *MARKUP)


def qq_text():
    from gugabobo.messaging import Address, Outbound
    from gugabobo_onebot.parts import parts_of
    from gugabobo_onebot.settings import QQSettings

    settings, to = QQSettings(), Address(platform="qq", chat_id="1")
    return lambda t: parts_of(settings, to, Outbound(text=t[:30_000], markdown=True)), ("",), MARKUP


def telegram_text():
    from gugabobo.messaging import Outbound
    from gugabobo_telegram.rendering import render

    return lambda text: render(Outbound(text=text[:30_000], markdown=True)), ("",), MARKUP


def _too_long(*_):
    raise TimeoutError


def main(name):
    """Prints each input that took too long."""
    read, openings, runs = globals()[name]()
    with suppress(ValueError):  # macOS has no such cap
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    signal.signal(signal.SIGVTALRM, _too_long)
    for opening in openings:
        for run in runs:
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_FOR_ONE)
            try:
                read(f"{opening}{run * (LENGTH // len(run))}\x01$")
            except TimeoutError:
                print(f"{opening!r} and then {run!r}", flush=True)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    main(sys.argv[1])
