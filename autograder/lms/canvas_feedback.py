"""Canvas gives a returned file the name of the student's upload, so the page takes that form."""

import io
import json
import re
import zipfile
from pathlib import Path

from autograder.course.arrival import read_receipt

_RENAME = b"<!-- This is your feedback. Rename the file to end in .html, and open it. -->\n"


def as_uploaded(page: bytes, submitted: Path) -> tuple[str, bytes]:
    """The ending and the content of the file to return."""
    suffix = read_receipt(submitted).return_suffix
    if suffix == ".ipynb" or (not suffix and any(submitted.glob("*.ipynb"))):
        return ".ipynb", _as_notebook(page.decode())
    if suffix == ".zip":
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(zipfile.ZipInfo("feedback.html"), page)
        return suffix, content.getvalue()
    return ".html", _RENAME + page


def _as_notebook(page: str) -> bytes:
    """The body alone is the output of a cell: the page's styles would restyle Jupyter itself."""
    body = re.sub(r"(?s)\A.*?<body[^>]*>|</body>\s*</html>\s*\Z", "", page)
    body = body.replace("</span><strong>", "</span> <strong>")  # The styles kept them apart.
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, object] = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": "# Your feedback is below. Running this cell would clear it.",
        "outputs": [output],
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"cells": [cell]}).encode()
