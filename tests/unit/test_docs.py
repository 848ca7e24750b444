"""What the manual shows, the product has."""

import re
from importlib.util import find_spec
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from gugabobo import cli
from gugabobo.config import catalogue
from gugabobo.config.environment import variable
from gugabobo.config.policy import loader
from gugabobo.locales import Catalog
from gugabobo.policy.keeper import check_schedule, read_folder
from scripts.reference import ROOT

MANUAL = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
MANUAL += sorted(ROOT.glob("docs/*.md"))
each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)


def tokens(page):
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def of_type(page, *types):
    return [token for token in tokens(page) if token.type in types]


def code_lines(page):
    pieces = of_type(page, "code_inline", "code_block", "fence")
    code = (piece.content for piece in pieces if piece.info != "mermaid")
    lines = (line for text in code for line in text.splitlines())
    return [line.partition(" # ")[0].strip() for line in lines]


def anchors(page):
    pairs = pairwise(tokens(page))
    headings = (words.content for opening, words in pairs if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-") for words in headings}


def links(page):
    """The file and the anchor of each one that stays in the repository."""
    for token in of_type(page, "link_open", "image"):
        url = urlsplit(token.attrGet("href") or token.attrGet("src"))
        if not url.scheme:
            target = page.parent / unquote(url.path) if url.path else page
            yield target.resolve(), unquote(url.fragment)


def commands_shown(page):
    """Tables leave out the program's name."""
    for line in code_lines(page):
        if whole := re.search(r"(?:^|(?<![./\w-])\b|bin/|Scripts\\)(?:gugabobo )+([a-z].*)", line):
            yield whole[1].split()
        elif len(words := line.split()) > 1 and words[0] in cli.COMMANDS:
            yield words


@each_page
def test_commands_and_their_options_exist(page):
    for words in commands_shown(page):
        command = get_command(cli.build(words[0])).commands.get(words[0])
        if hasattr(command, "commands") and words[1:]:
            command = command.commands.get(words[1])
        assert command, words
        options = {name for param in command.params for name in param.opts + param.secondary_opts}
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(words))) <= options, words


@each_page
def test_settings_exist(page):
    settings = set(map(variable, catalogue.fields()))
    runtime = (ROOT / "gugabobo/sandbox/runtimes/command.py").read_text("utf-8")
    known = settings | set(re.findall(r"GUGABOBO_\w+", runtime))
    for name in re.findall(r"\bGUGABOBO_[A-Z0-9_]*", page.read_text("utf-8")):
        is_prefix = name.endswith("_") and any(each.startswith(name) for each in settings)
        assert is_prefix or name in known, name


@each_page
def test_files_modules_and_make_targets_exist(page):
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"))
    for line in code_lines(page):
        if module := re.search(r"python -m ((?:benchmarks|scripts|tests)[\w.]*)", line):
            assert find_spec(module[1]), line
        if re.fullmatch(r"(gugabobo|adapters|tests|scripts|deploy)/[a-z_/-]+(\.py|\.sh)?", line):
            assert (ROOT / line).exists(), line
        # The runner's page speaks of other repositories' Makefiles.
        if (make := re.match(r"make ([a-z-]+)", line)) and page.name != "runner.md":
            assert make[1] in targets, line


def test_the_files_on_the_paths_through_the_code_exist():
    named = [line for line in code_lines(ROOT / "docs/architecture.md") if line.endswith(".py")]
    assert named and all(any((ROOT / "gugabobo").rglob(name)) for name in named)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(MANUAL[1:]) <= {target for target, _ in links(MANUAL[0])}


def test_policy_examples_load():
    """Each starts with the name of its file, and takes that file's place in the starter policy."""
    starter, _ = read_folder(str(ROOT / "examples/policy"))
    blocks = [block for page in MANUAL for block in of_type(page, "fence") if block.info == "yaml"]
    assert blocks
    for block in blocks:
        path = re.match(r"# (\S+\.yaml)\n", block.content)[1]
        loader.load(starter | {path: block.content.encode()}, Catalog("en"), check_schedule)
