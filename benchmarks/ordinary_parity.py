"""Grades the notebooks of nbgrader's own installed tests with nbgrader and with the kit, and lists
the cells whose scores differ: `python -m benchmarks.ordinary_parity`.

Each notebook that nbgrader can generate is an assignment. It is handed in as it is, as released,
and as each of the notebooks in its folder that is named as a variant of it.
"""

import tempfile
from pathlib import Path

from support import ordinary


def _families():
    for folder in ("apps", "preprocessors", "ui-tests"):
        paths = sorted((ordinary.NBGRADER / "tests" / folder / "files").glob("*.ipynb"))
        for path in paths:
            family = "submitted" if path.stem == "submitted-unchanged" else path.stem
            has_variants = family.startswith(("submitted", "autotest"))
            variants = [p for p in paths if has_variants and p.stem.startswith(f"{family}-")]
            if family == "submitted" or not (
                ("changed" in family and has_variants) or "cheat" in family
            ):
                yield f"{folder}-{path.stem}", path, [p for p in variants if p != path]


def main():
    with tempfile.TemporaryDirectory() as folder:
        stock = ordinary.stock_course(Path(folder, "stock"), "c.Execute.timeout = 4\n")
        root, names, count = stock.course, [], 0
        for name, path, variants in _families():
            if not ordinary.add_installed_notebook(root, name, path):
                print(f"nbgrader cannot generate {name}")
                continue
            sent = {"source": path, "released": root / "release" / name / "p.ipynb"}
            for student, each in (sent | {each.stem: each for each in variants}).items():
                ordinary.write(root / "submitted" / student / name / "p.ipynb", each.read_bytes())
                count += 1
            names.append(name)
        ours = ordinary.adopted_copy(stock, Path(folder, "ours"))
        for work in sorted(root.glob("submitted/*/*")):
            if not ordinary.stock(root, "Autograde", work.name, work.parent.name):
                print(f"nbgrader cannot grade {work.relative_to(root)}")
        ours.nbgrader("autograde", "*")
        theirs = ordinary.cell_scores(root)
        found = ordinary.differences(theirs, ordinary.cell_scores(ours.course))
        print(f"{len(names)} assignments, {count} submissions, {len(theirs)} cells")
        for key, (before, after) in found.items():
            print(f"  {' '.join(key)}: nbgrader {before}, the kit {after}")


if __name__ == "__main__":
    main()
