"""Follows the examples of an authoring guide."""

import json
import re
import shlex

from autograder.files import write_tree

from support import notebooks

# A fenced block, with the file or cell that the line above it names.
STEP = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(sh|python|csv|markdown)\n(.*?)```", re.S)


def follow(guide, run):
    """Returns what the commands printed."""
    printed = name = ""
    for place, language, text in STEP.findall(guide.partition("\n## Reference")[0]):
        if language == "sh":
            for program, *arguments in map(shlex.split, text.splitlines()):
                printed += run(*arguments, program=program).stdout
                name = arguments[1] if arguments[0] == "new" else name
        elif language == "markdown":
            path = run.course / f"source/{name}/{name}.ipynb"
            notebook = json.loads(path.read_bytes())
            notebooks.cell(notebook, place)["source"] = text
            path.write_bytes(notebooks.as_bytes(notebook))
        else:
            write_tree(run.course, {place: text.encode()})
    return printed


def tried(run, assignment, sources):
    for name, source in sources.items():
        (run.course.parent / f"{name}.py").write_text(source)
    results = run.json("try", assignment, *(f"../{name}.py" for name in sources))
    return {name: results[f"../{name}.py"] for name in sources}
