"""Projects with a bug in them: each gives its files, and the files of a fix with its test."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tests.needs import need

GO = "package sums\n\nfunc Add(a, b int) int { return a - b }\n"
GO_TEST = """package sums

import "testing"

func TestAdd(t *testing.T) {
	if Add(1, 2) != 3 {
		t.Fatal("wrong sum")
	}
}
"""
JINJA_TEST = """\
def test_plus(env):
    assert env.from_string("{{ {'a': 'b c'}|urlencode }}").render() == "a=b+c"
"""


def go():
    files = {"go.mod": "module example.com/sums\n\ngo 1.19\n", "sums.go": GO}
    return files, {"sums.go": GO.replace("a - b", "a + b"), "sums_test.go": GO_TEST}


def jinja():
    """The source release of Jinja2 3.1.6, from PyPI."""
    pip = need(shutil.which("pip3"), "pip, and PyPI")
    download = [pip, "download", "--no-deps", "--no-binary", "jinja2", "jinja2==3.1.6"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(download, cwd=folder, check=True, capture_output=True)
        with tarfile.open(next(Path(folder).glob("jinja2-*.tar.gz"))) as release:
            files = {
                member.name.partition("/")[2]: release.extractfile(member).read()
                for member in release
                if member.isfile()
            }
    path = "src/jinja2/utils.py"
    right = files[path].decode()
    wrong = right.replace('rv = rv.replace("%20", "+")', 'rv = rv.replace("%20", "-")')
    assert wrong != right
    return files | {path: wrong}, {path: right, "tests/test_spaces.py": JINJA_TEST}
