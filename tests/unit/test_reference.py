"""What is written about the settings and the wording stays true."""

import re
from pathlib import Path
from string import Formatter

from dotenv import dotenv_values

from gugabobo import locales
from gugabobo.config import catalogue
from gugabobo.config.environment import parse
from scripts import reference

ROOT = reference.ROOT
AREAS = sorted({path.stem for path in Path(locales.__file__).parent.glob("*/*.toml")})


def test_the_example_and_the_page_are_current():
    for path, text in reference.files().items():
        assert path.read_text("utf-8") == text, "run `make reference`"


def test_the_example_lists_every_setting_with_its_default_and_sets_none():
    assert not dotenv_values(ROOT / ".env.example")
    listed = dict(re.findall(r"^#(GUGABOBO_\w+)=(.*)", (ROOT / ".env.example").read_text(), re.M))
    assert len(listed) == len(catalogue.fields())
    del listed["GUGABOBO_ADMIN_TOKEN"]
    assert parse(listed).model_dump() == parse({}).model_dump()


def test_both_languages_have_the_same_entries_and_placeholders():
    def shape(language, area):
        entries = locales.entries(language, area).items()
        return {
            key: {part[1] for part in Formatter().parse(text)} - {None} for key, text in entries
        }

    for area in AREAS:
        assert shape("zh", area) == shape("en", area)


def test_every_entry_that_the_source_names_exists():
    named = re.compile(r"""(?:\btext|Refusal|NotFound|Forbidden)\(\s*"([a-z_]+)\.([a-z_0-9]+)["]""")
    for path in [*ROOT.glob("gugabobo/**/*.py"), *ROOT.glob("adapters/**/*.py")]:
        for area, key in named.findall(path.read_text("utf-8")):
            assert key in locales.entries("en", area), f"{path}: {area}.{key}"
