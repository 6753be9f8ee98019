"""Looks for written answers in the files beside a notebook."""

import base64
import html
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.intake.contents import Contents
from autograder.intake.handout import Handout
from autograder.intake.notebook import text_of
from autograder.intake.size_limits import MAX_TEXT_CHARACTERS, Room, Unreadable
from autograder.intake.upload import ARCHIVE_ERRORS, open_archive, open_member
from autograder.intake.written import prose
from autograder.intake.written.passages import Passage

_DATA = re.compile(
    r"\.(?:csv|tsv|data?|json|npy|npz|pkl|pickle|joblib|parquet|h5|py[ci]?|ya?ml|toml|cfg|ini|lock"
    r"|log|sh)$|(?:^|/)(?:requirements[^/]*\.txt|licen[cs]e|makefile)$",
    re.I,
)
_TEXT = (".txt", ".md", ".markdown", ".rst", ".tex", "")
_ZIPPED_XML = {".docx": "word/document.xml", ".odt": "content.xml"}
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_XML_BYTES = 2**21
_MOST_READ = 20


def in_files(files: Contents, handout: Handout, room: Room) -> Iterator[Passage]:
    """Any file that is not code or data may hold answers. One that cannot be shown is named."""
    for count, name in enumerate(name for name in files if not _DATA.search(name)):
        path, size = PurePosixPath(name), files.size(name)
        suffix, label = path.suffix.lower(), prose.LABEL.match(path.stem)
        key = handout.numbered.get(int(label[1])) if label and label[1] else None
        passage = Passage(name, "", question=key)
        if suffix in _PICTURES and room.for_picture(size * 4 // 3):
            encoded = base64.b64encode(files[name]).decode()
            passage.pictures = [f"data:image/{_PICTURES[suffix]};base64,{encoded}"]
        elif suffix in _ZIPPED_XML and count < _MOST_READ:
            passage.text = _document_text(files, name, _ZIPPED_XML[suffix])
        elif suffix in _TEXT and count < _MOST_READ and b"\0" not in files.head(name):
            start = files.head(name, MAX_TEXT_CHARACTERS).decode(errors="replace")
            passage.text = text_of(start).strip()
            if not re.search(r"[^\W\deE_]", passage.text):
                continue  # A table of numbers.
        if size:
            yield passage


def _document_text(files: Contents, name: str, member: str) -> str:
    try:
        with open_archive(files, name) as archive:
            xml = open_member(archive, archive.getinfo(member)).read(_XML_BYTES)
    except (*ARCHIVE_ERRORS, KeyError, Unreadable):
        return ""
    text = re.sub(
        r"<[^<>]*>?", "", re.sub(r"</(?:w:p|text:[ph])>", "\n", xml.decode(errors="replace"))
    )
    return text_of(html.unescape(re.sub(r"&#\d{9,};?", "", text[:MAX_TEXT_CHARACTERS]))).strip()
