"""Grades the notebooks of nbgrader's own installed tests with nbgrader and with the kit, and lists
the cells whose scores differ: `python -m benchmarks.ordinary_parity`.

Each notebook that nbgrader can generate is an assignment. It is handed in as it is, as released,
and as each of the notebooks in its folder that is named as a variant of it.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from support import ordinary
from support.commands import SCRIPTS

_FOLDERS = ("apps", "preprocessors", "ui-tests")
_CONFIG = "c.Execute.timeout = 4\n"


def _families():
    for folder in _FOLDERS:
        paths = sorted((ordinary.NBGRADER / "tests" / folder / "files").glob("*.ipynb"))
        for path in paths:
            stem = "submitted" if path.stem == "submitted-unchanged" else path.stem
            is_variant = path.stem != "submitted-unchanged" and (
                path.stem.startswith("submitted-") or "changed" in path.stem.partition("autotest")[2]
            )
            has_variants = stem.startswith(("submitted", "autotest"))
            variants = [p for p in paths if has_variants and p.stem.startswith(f"{stem}-")]
            if not is_variant:
                yield f"{folder}-{path.stem}", path, [p for p in variants if p != path]


def _stock(run, *arguments):
    """nbgrader goes on past what it cannot generate or grade, and then fails."""
    command = [SCRIPTS / "nbgrader", *arguments]
    subprocess.run(command, cwd=run.course, env=run.environment | {"PATH": f"{SCRIPTS}:/usr/bin:/bin"}, capture_output=True, check=False)


def main():
    with tempfile.TemporaryDirectory() as folder:
        stock = ordinary.stock_course(Path(folder, "stock"), _CONFIG)
        files, root = ordinary.NBGRADER / "tests" / "apps" / "files", stock.course
        shutil.copy(files / "autotests.yml", root)
        for name, path, _ in _families():
            ordinary.write(root / "source" / name / "p.ipynb", path.read_bytes())
            shutil.copy(files / "data.txt", root / "source" / name)
        _stock(stock, "generate_assignment", "*")
        names, count = [], 0
        for name, path, variants in _families():
            released = root / "release" / name / "p.ipynb"
            if not released.exists():
                print(f"nbgrader cannot generate {name}")
                continue
            names.append(name)
            sent = {"source": path, "released": released} | {each.stem: each for each in variants}
            count += len(sent)
            for student, each in sent.items():
                ordinary.write(root / "submitted" / student / name / "p.ipynb", each.read_bytes())
        ours = ordinary.adopted_copy(stock, Path(folder, "ours"))
        _stock(stock, "autograde", "*")
        ours.nbgrader("autograde", "*")
        theirs = ordinary.cell_scores(root)
        found = ordinary.differences(theirs, ordinary.cell_scores(ours.course))
        print(f"{len(names)} assignments, {count} submissions, {len(theirs)} cells, {len(found)} differ")
        for key, (before, after) in found.items():
            print(f"  {' '.join(key)}: nbgrader {before}, the kit {after}")


if __name__ == "__main__":
    main()
