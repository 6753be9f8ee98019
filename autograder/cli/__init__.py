"""The command line. Everything slow is imported inside `main`, where Ctrl-C ends it quietly."""

import sys

_INTERRUPTED = 130


def main() -> None:
    # Where it can, jsonschema loads a parser of IRIs. That takes a second, and no notebook has one.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        from autograder.interrupts import plain_interrupts

        with plain_interrupts():
            from autograder.cli.application import run

            run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
