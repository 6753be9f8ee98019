"""The marking page as one file, for the server and for marking offline."""

import base64
import hashlib

import msgspec
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_SCRIPTS = "common connection outbox question rubric answers decisions problems frame start"
_FILES = Environment(
    loader=ChoiceLoader(
        [PackageLoader("autograder.marking", "page"), PackageLoader("autograder.reports")]
    ),
    autoescape=True,
    undefined=StrictUndefined,
)


def page_html(assignment: str, identity: str, offline: object = None) -> bytes:
    """`offline` has the replies that a server would give."""
    assert _FILES.loader
    script = "\n".join(
        _FILES.loader.get_source(_FILES, f"{name}.js")[0] for name in _SCRIPTS.split()
    )
    data = msgspec.json.encode({"assignment": assignment, "identity": identity, "offline": offline})
    page = _FILES.get_template("page.html").render(
        assignment=assignment,
        offline=offline is not None,
        data=Markup(data.decode().replace("<", "\\u003c")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()
