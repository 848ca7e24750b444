"""Which files are not worth a model's time.

Only paths and the base branch's rules decide, so that nothing written in a file can hide it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from gugabobo.tasks.review.diff import ChangedFile, split_lines


class Reason(StrEnum):
    """Why a file was not read."""

    LOCK = "lock"
    GENERATED = "generated"
    VENDORED = "vendored"
    BINARY = "binary"
    POLICY = "policy"
    NO_LINES = "no_lines"
    UNTRACKED = "untracked"
    UNCHANGED = "unchanged"
    NO_PATCH = "no_patch"
    FILE_LIMIT = "file_limit"
    BUDGET = "budget"
    MODEL = "model"


GAPS = {Reason.NO_PATCH, Reason.FILE_LIMIT, Reason.BUDGET, Reason.MODEL}
"""The file deserved reading, so the review is partial."""

_PATTERNS = {
    Reason.LOCK: """*.lock *.lockb *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml
        packages.lock.json go.sum go.work.sum Package.resolved pylock.toml .terraform.lock.hcl""",
    Reason.GENERATED: """*.min.js *.min.css *.js.map *.css.map *_pb2.py *_pb2.pyi *_pb2_grpc.py
        *.pb.go *.pb.cc *.pb.h *.g.dart *.freezed.dart *.Designer.cs zz_generated.* *.egg-info/""",
    Reason.VENDORED: "vendor/ _vendor/ vendored/ third_party/ node_modules/ Pods/ .yarn/",
    Reason.BINARY: """*.png *.jpg *.jpeg *.gif *.webp *.avif *.ico *.bmp *.pdf *.zip *.gz *.tgz *.xz
        *.jar *.whl *.woff *.woff2 *.ttf *.otf *.eot *.mp3 *.mp4 *.wav *.ogg *.webm *.mo *.pyc
        *.class *.so *.dll *.dylib *.exe *.wasm *.sqlite *.xlsx *.docx *.pptx *.xls *.doc *.ppt *.db
        *.bin *.7z *.rar *.tar *.bz2 *.zst *.apk *.aar *.a *.o *.tif *.tiff *.psd *.heic *.icns
        *.ttc *.mov *.m4a *.flac *.npy *.npz *.parquet *.onnx *.safetensors .DS_Store""",
}
_BUILT_IN = {reason: GitIgnoreSpec.from_lines(text.split()) for reason, text in _PATTERNS.items()}
_ATTRIBUTES = {
    "linguist-generated": Reason.GENERATED,
    "linguist-vendored": Reason.VENDORED,
    "binary": Reason.BINARY,
}


def attribute_files(paths: Iterable[str]) -> set[str]:
    """Where git would look for the attributes of these paths."""
    folders = {folder for path in paths for folder in PurePosixPath(path).parents}
    return {str(folder / ".gitattributes") for folder in folders}


def _rules(text: str) -> Iterator[tuple[GitIgnoreSpec, Reason, bool]]:
    for row in split_lines(text.removeprefix("\ufeff")):
        pattern, *attributes = row.split() or ["#"]
        for attribute in attributes:
            name, _, value = attribute.partition("=")
            if (reason := _ATTRIBUTES.get(name.lstrip("-!"))) and pattern[0] not in "#!":
                try:
                    spec = GitIgnoreSpec.from_lines([pattern])
                except (ValueError, re.error):
                    continue  # git, too, passes over a pattern that it cannot read
                yield spec, reason, name[0] not in "-!" and value != "false"


class SkipRules:
    def __init__(self, attributes: Mapping[str, str], globs: Iterable[str] = ()) -> None:
        """`attributes` has the text of each `.gitattributes`, by its path."""
        self._policy = GitIgnoreSpec.from_lines(globs)
        self._attributes = [
            (path.removesuffix(".gitattributes"), *rule)
            for path in sorted(attributes, key=len)
            for rule in _rules(attributes[path])
        ]

    def reason(self, file: ChangedFile) -> Reason | None:
        if self._policy.match_file(file.path):
            return Reason.POLICY
        marks = {reason: spec.match_file(file.path) for reason, spec in _BUILT_IN.items()}
        # A name proves less than a patch does: git shows the lines only of text.
        marks[Reason.BINARY] = file.binary or (marks[Reason.BINARY] and not file.patch)
        for folder, spec, reason, marked in self._attributes:
            if file.path.startswith(folder) and spec.match_file(file.path.removeprefix(folder)):
                marks[reason] = marked
        if mark := next((reason for reason, marked in marks.items() if marked), None):
            return mark
        if file.patch is None:
            return Reason.NO_PATCH
        return None if file.patch else Reason.NO_LINES
