"""Marks the modules that `build` writes among the instructor's files."""

import re

from autograder.files import digest

PUBLIC_CHECKS = "public_checks"
_HEADER = "# Generated from the public tests by `autograder build`. Digest: {}\n"
_FOUND_HEADER = re.compile(re.escape(_HEADER.encode()).replace(rb"\{\}", rb"(\w+)"))


def with_header(text: str) -> bytes:
    return (_HEADER.format(digest(text)) + text).encode()


def is_generated(content: bytes) -> bool:
    """And not edited since. Git may have changed the line ends."""
    if not content.startswith(b"# Generated"):
        return False
    found = _FOUND_HEADER.match(content := content.replace(b"\r\n", b"\n"))
    return found is not None and found[1].decode() == digest(content[found.end() :])
