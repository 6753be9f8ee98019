"""What `similar` finds, and how fast: `python -m benchmarks.similar --help`.

The thresholds were set on the classes marked "tuning", and on no others.
"""

import ast
import random
import resource
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import typer

from autograder.authoring.init_course import create_course
from autograder.files import write_tree
from autograder.intake.handout import Handout
from autograder.layout import Course
from autograder.similarity.matches import find_matches
from autograder.similarity.submissions import SuiteSubmissions
from autograder.similarity.work import Work, WorkReader

from benchmarks.timing import timed
from support import ROOT, copies, corpus, notebooks, slips

app = typer.Typer(add_completion=False)
TRIALS = 40


def right_answers(assignment, corpus_sets, slip_sets):
    samples = [*(corpus.samples(*corpus_sets) if corpus_sets else ())]
    samples += [sample for name in slip_sets for sample in slips.samples(name, assignment)]
    return [sample.cells for sample in samples if not sample.exercise]


def measure(title, answers, reader, reference=None, solutions=None):
    """Each trial plants one copy in the class, of everything or of one exercise."""
    works = {str(n): reader.read(cells.items(), {}) for n, cells in enumerate(answers)}
    rng, reference = random.Random(0), reference or Work()
    listed = {student for match in find_matches(works, reference) for student in match.students}
    print(f"{title}: {len(listed)} of {len(works)} listed with nothing planted")
    kinds = ["whole"] + ["one exercise"] * (len(answers[0]) > 1) + ["reference"] * bool(solutions)
    for kind in kinds:
        found, sources = Counter(), rng.sample(list(works), min(TRIALS, len(works)))
        for source in sources:
            for disguise in copies.DISGUISES:
                original = solutions if kind == "reference" else answers[int(source)]
                cells = {name: copies.disguised(c, disguise, rng) for name, c in original.items()}
                copier = "copier"
                if kind != "whole":
                    copier, exercise = (
                        rng.choice(sorted(works.keys() - {source})),
                        rng.choice([*cells]),
                    )
                    cells = answers[int(copier)] | {exercise: cells[exercise]}
                planted = works | {copier: reader.read(cells.items(), {})}
                wanted = {copier} if kind == "reference" else {copier, source}
                matches = find_matches(planted, reference)
                found[disguise] += any(
                    wanted <= set(m.students) and bool(m.pair) == (kind != "reference")
                    for m in matches
                )
        print(f"  {kind}: " + ", ".join(f"{d} {found[d]}/{len(sources)}" for d in copies.DISGUISES))


def measure_bundled(title, name, corpus_sets, slip_sets):
    assignment = Course(ROOT).assignment(name)
    handout, submissions = Handout(assignment), SuiteSubmissions(assignment)
    solutions = {exercise: assignment.solution_text(exercise) for exercise in handout.stubs}
    answers = right_answers(name, corpus_sets, slip_sets)
    measure(f"{name}, {title}", answers, submissions.reader, submissions.reference, solutions)


def real_programs(archive, question):
    """The data has a student's repeated attempts too, so equal programs are taken once."""
    with zipfile.ZipFile(archive) as data:
        names = sorted(n for n in data.namelist() if f"{question}/code/correct/correct" in n)
        programs = [data.read(name).decode() for name in names]
    return [{"answer": p} for p in {ast.dump(ast.parse(p)): p for p in programs}.values()]


@app.command()
def accuracy(tuning: bool = False, real: Path | None = None):
    """`--real` is `data.zip` of githubhuyang/refactory (Hu and others, ASE 2019)."""
    title = "tuning" if tuning else "held out"
    if tuning:
        measure_bundled(title, "neurons", ("set_a", "set_b"), ("set_e",))
    else:
        measure_bundled(title, "neurons", ("set_c", "set_d"), ("set_f", "set_g", "set_h"))
        for name in ("limits", "practice"):
            measure_bundled(title, name, (), ("set_e", "set_f", "set_g", "set_h"))
    for question in ("question_1", "question_2") if real else ():
        programs = real_programs(real, question)[0 if tuning else 1 :: 2]
        measure(f"{question}, {title}", programs, WorkReader({}))


@app.command()
def speed(students: int = 3000):
    """Each student mixes three of 42 styles, rewritten, and has five written answers."""
    rng, styles = random.Random(0), right_answers("neurons", corpus.SETS, ("set_e", "set_f"))
    words = str(notebooks.blank()).split()
    with tempfile.TemporaryDirectory() as folder:
        neurons = create_course(Path(folder, "course")).assignment("neurons")
        for number in range(students):
            cells = {
                name: copies.disguised(rng.choice(styles)[name], "rewritten", rng)
                for name in notebooks.EXERCISES
            }
            for name in notebooks.written_ids(notebooks.blank()):
                cells[name] = " ".join(rng.choices(words, k=60))
            content = notebooks.as_bytes(notebooks.answered(**cells))
            write_tree(neurons.submitted(f"synthetic-{number}"), {"neurons.ipynb": content})
        timing = timed(neurons.course.root, "autograder", "similar", "neurons")
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"{students}: {timing.seconds:.1f} s, {cpu:.1f} CPU s, {timing.peak_mb:.0f} MB")


if __name__ == "__main__":
    app()
