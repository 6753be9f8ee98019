"""Undoes Canvas's renaming of a repeated upload, which would break `import helper` or `open`."""

import re
from collections import Counter

from autograder.files import Files
from autograder.intake.upload import SECRET, TIMESTAMP

# Canvas counts the first repeats, and gives the later ones a UUID.
_ADDITION = re.compile(
    r"(?<=.)-(?:(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|[0-9]{1,3})"
    r"(?=(?:\.[A-Za-z][A-Za-z0-9]*)*(?:\.[A-Za-z0-9]*)?$)"
)
_CODE = (".py", ".ipynb")


def restore_names(files: Files) -> Files:
    """Files that would share a name, such as part-1.py and part-2.py, keep their own."""
    code = [content for name, content in files.items() if name.endswith(_CODE)]
    wanted = {name: _original(name, code) for name in files}
    claims = Counter([*files, *(new for name, new in wanted.items() if new != name)])
    return {new if claims[new] == 1 else name: files[name] for name, new in wanted.items()}


def _original(name: str, code: list[bytes]) -> str:
    """A number may be the student's own, as in fold-1.csv, so the name that the code uses wins."""
    if not (addition := _ADDITION.search(name)):
        return name
    earlier = [name]
    while (shorter := _ADDITION.sub("", earlier[-1], count=1)) != earlier[-1]:
        earlier.append(shorter)
    if earlier[-1].casefold() in (TIMESTAMP, SECRET):
        return name
    for candidate in earlier:
        uses = [candidate]
        if (module := candidate.removesuffix(".py")).isidentifier():
            uses += [f"import {module}", f"from {module} "]
        if any(use.encode() in content for use in uses for content in code):
            return candidate
    return earlier[1] if addition["uuid"] or name.endswith(_CODE) else name
