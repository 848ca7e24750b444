import difflib
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.review import cases, checkouts
from gugabobo.tasks.review import batches, dismissals, findings
from gugabobo.tasks.review.diff import ChangedFile
from gugabobo.tasks.review.increments import fresh_hunks
from gugabobo.tasks.review.local import LocalSource
from gugabobo.tasks.review.skips import Reason, SkipRules

BASE = [f"line {n}" for n in range(1, 101)]
texts = st.lists(st.sampled_from(["a", "b", "", "  c", "+d", "@@ -1 +1 @@", "中\f文"]), max_size=40)


def changed(before, after, path="app.py"):
    patch = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    return ChangedFile(path, "modified", "\n".join(patch))


def edit(lines, **replacements):
    return [replacements.get(line.replace("line ", "n"), line) for line in lines]


def shown(file, reviewed):
    return list(batches.rows(fresh_hunks(file, reviewed.patch), None))


def claim(line, end_line=None, **more):
    fields = {"path": "app.py", "severity": "major", "kind": "bug", "title": "t", "scenario": "s"}
    return findings.Claim(**fields | more, line=line, end_line=end_line)


@settings(max_examples=60, deadline=None)
@given(texts, texts, st.integers(150, 400))
def test_every_changed_line_reaches_a_batch_under_its_true_number(before, after, limit):
    file = changed(before, after)
    packed = batches.pack([(file, batches.rows(file.hunks, "\n".join(after)))], limit)
    assert all(len(batch.text) <= limit for batch in packed)
    rows = re.findall(r"(?m)^(\d+) ([-+ ])(.*)$", "".join(batch.text for batch in packed))
    for number, sign, text in rows:
        assert (before if sign == "-" else after)[int(number) - 1] == text
    added, removed = (Counter(text for _, s, text in rows if s == sign) for sign in "+-")
    assert Counter(before) + added == Counter(after) + removed


@settings(max_examples=60, deadline=None)
@given(texts, texts, texts)
def test_a_follow_up_shows_every_line_that_the_last_review_did_not_see(base, first, second):
    old, new = changed(base, first), changed(base, second)
    seen, now = (
        Counter((ln.sign, ln.text) for ln in f.lines() if ln.sign != " ") for f in (old, new)
    )
    fresh = Counter((ln.sign, ln.text) for hunk in fresh_hunks(new, old.patch) for ln in hunk.lines)
    assert now - seen <= fresh


def test_a_line_longer_than_a_batch_is_read_in_pieces():
    file = changed([], ["x" * 5000])
    packed = batches.pack([(file, batches.rows(file.hunks, None))], 1000)
    assert max(len(batch.text) for batch in packed) <= 1000
    assert sum(batch.text.count("x") for batch in packed) == 5000
    assert all(re.search(r"(?m)^1 \+…?x", batch.text) for batch in packed)


def test_a_hunk_deep_in_a_method_is_shown_under_the_lines_that_enclose_it():
    body = [f"        step({n})" for n in range(40)]
    before = ["class Cart:", "    def other(self): ...", "    def total(", "    ):", *body]
    after = [line.replace("step(30)", "leap(30)") for line in before]
    rows = list(batches.rows(changed(before, after).hunks, "\n".join(after)))
    assert rows[:4] == ["@@", "1  class Cart:", "3      def total(", "32          step(27)"]


def test_a_rebase_that_moves_the_lines_and_their_neighbours_brings_nothing_new():
    reviewed = changed(BASE, edit(BASE, n50="ours"))
    moved = ["theirs"] * 7 + edit(BASE, n48="theirs too")
    assert shown(changed(moved, edit(moved, n50="ours")), reviewed) == []


def test_a_guard_dropped_from_a_new_file_is_shown_with_only_its_neighbours():
    rows = shown(changed([], [line for line in BASE if line != "line 50"]), changed([], BASE))
    assert rows[6:9] == ["49 +line 49", " ~+line 50", "50 +line 51"]
    assert len(rows) == 14


@pytest.mark.parametrize(
    ("where", "anchored"),
    [
        (claim(10, 16), True),
        (claim(13, removed=True), True),
        (claim(12, removed=True), False),
        (claim(9, 12), False),
        (claim(14, 40), False),
        (claim(108), False),
        (claim(-1, 10**12), False),
    ],
)
def test_only_lines_inside_one_hunk_are_anchors(where, anchored):
    file = changed(BASE, edit(BASE, n13="a", n40="b"))
    assert findings.place(where, file).anchored == anchored


def test_a_graver_fault_on_a_line_that_has_a_finding_is_not_taken_for_a_repeat():
    file = changed(BASE, edit(BASE, n13="a"))
    earlier = findings.place(claim(13, severity="minor", title="Rounds down"), file)
    reworded = findings.place(claim(13, severity="minor", title="Loses the fraction"), file)
    graver = findings.place(claim(13, severity="critical", title="Charges twice"), file)
    assert findings.distinct([reworded, graver], [earlier]) == [graver]


@pytest.mark.parametrize(
    ("line", "silenced"), [("return nil", False), ("total = round(price * quantity, 2)", True)]
)
def test_a_dismissal_on_a_common_line_does_not_silence_others_like_it(line, silenced):
    file = changed(BASE, edit(BASE, n13=line, n80=line))
    dismissed = [findings.place(claim(13, title="Hides the error"), file)]
    assert (
        findings.was_dismissed(findings.place(claim(80, title="Leaks"), file), dismissed)
        == silenced
    )
    assert findings.was_dismissed(
        findings.place(claim(80, title="Hides the error"), file), dismissed
    )


@pytest.mark.parametrize(
    ("reply", "dismisses"),
    [
        ("/dismiss we never pass zero", True),
        ("误报\u3000上游已经校验", True),
        ("False positive\r\nThe caller checks.", True),
        ("By design — see the README", True),
        ("误报？", False),
        ("忽略返回值确实不对", False),
        ("Not a bug I can reproduce yet", False),
    ],
)
def test_a_reply_dismisses_with_or_without_a_reason(reply, dismisses):
    thread = SimpleNamespace(
        thumbs_down=(), comments=[None, SimpleNamespace(author="a", body=reply)]
    )
    assert bool(dismissals._objectors(thread)) == dismisses


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("web/package-lock.json", Reason.LOCK),
        ("src/lock.py", None),
        ("web/app.min.js", Reason.GENERATED),
        ("api/schema.ts", Reason.GENERATED),
        ("api/by-hand/schema.ts", None),
        ("lib/vendor/x.js", Reason.VENDORED),
        ("vendor/ours/x.go", None),
        ("docs/a.md", Reason.POLICY),
        ("script-named.png", None),
    ],
)
def test_skip_rules_follow_gitattributes_from_the_root_down(path, reason):
    attributes = {
        "api/by-hand/.gitattributes": "*.ts linguist-generated=false",
        ".gitattributes": "\ufeffapi/** linguist-generated\r\n# A comment\r\n"
        "[z-a] linguist-generated\nvendor/ours/** -linguist-vendored",
    }
    assert SkipRules(attributes, ["docs/"]).reason(changed([], ["x"], path)) == reason


async def test_a_checkout_gives_each_patch_to_its_own_file_and_hides_what_is_untracked(tmp_path):
    long = "\n".join(BASE).encode()
    before = {"a 旧.py": long, "gone.py": b"g\n", "link": b"was a file\n", "z.py": b"1\n"}
    after = {"b 新.py": long, "blob": b"\0", "link": b"was a file\n", "z.py": b"diff --git a b\n"}
    folder = checkouts.make(tmp_path / "repo", before, after, "Title")
    (folder / ".env").write_text("private")
    (folder / "link").unlink()
    (folder / "link").symlink_to(folder / ".env")
    source = LocalSource(folder, None)
    files = {file.path: file for file in (await source.change()).files}
    assert (files["b 新.py"].previous_path, files["b 新.py"].patch) == ("a 旧.py", "")
    assert (files["blob"].binary, files["gone.py"].status) == (True, "removed")
    assert files["z.py"].patch == "@@ -1 +1 @@\n-1\n+diff --git a b\n"
    assert list(await source.read([".env", "link", "../repo/.env", "z.py"])) == ["z.py"]


def test_the_corpus_is_scored_by_location():
    corpus = cases.load()
    assert sum(bool(case.bugs) for case in corpus) >= 30
    assert sum(not case.bugs for case in corpus) >= 10
    buggy = next(case for case in corpus if case.bugs and case.bugs[0].across_files)
    clean = next(case for case in corpus if not case.bugs)
    path, line = buggy.bugs[0].places[0]
    on_it, everywhere = {"path": path, "line": line}, {"path": path, "line": 1, "end_line": 99}
    assert cases.score([(buggy, [on_it, on_it]), (buggy, [everywhere]), (clean, [on_it])]) == {
        "precision": "1/4 (25%)",
        "recall": "1/2 (50%)",
        "recall across files": "1/2 (50%)",
        "clean and left alone": "0/1 (0%)",
    }
