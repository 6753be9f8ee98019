"""The handout's rubric, as Markdown."""

from autograder.replies import Outline


def rubric_markdown(outline: Outline) -> str:
    parts = ["### Points for the code", _points_table(outline)]
    written = list(outline.written_points.values())
    total = f"The code is worth {sum(outline.points.values()):g} points."
    if written:
        total += f" What you write in words is marked by hand, for {sum(written):g} more."
    parts.append(f"{total} A slip that the grader can find is charged once, on one table row.")
    essentials: dict[str, list[str]] = {}
    for exercise, titles in outline.essentials.items():
        for title in titles:
            essentials.setdefault(title, []).append(f"`{exercise}`")
    if essentials:
        parts.append(
            "An answer that fails one of these also loses up to half of its remaining points:"
        )
        parts.append("\n".join(f"- {', '.join(essentials[t])}: {t}" for t in essentials))
    if outline.accepted:
        parts += ["### Also accepted", "Any mix of these earns full marks, if you keep to it."]
        parts.append(
            "\n".join(
                f"- {', '.join(f'`{name}`' for name in exercises)}: {says}"
                for says, exercises in outline.accepted.values()
            )
        )
    return "\n\n".join(parts)


def _points_table(outline: Outline) -> str:
    """One column for each exercise if they share lines, and one row for each line otherwise."""
    rows: dict[str, dict[str, str]] = {}
    for exercise, lines in outline.lines.items():
        for line in lines:
            rows.setdefault(line.title.replace("|", "\\|"), {})[exercise] = f"{line.max_score:g}"
    names = list(outline.lines)
    if 2 * sum(len(row) > 1 for row in rows.values()) > len(rows):
        table = [["", *(f"`{name}`" for name in names)], [":--", *["--:"] * len(names)]]
        table += [[title, *(row.get(name, "") for name in names)] for title, row in rows.items()]
        table.append(["**In all**", *(f"**{outline.points[name]:g}**" for name in names)])
    else:
        table = [["Exercise", "What is checked", "Points"], [":--", ":--", "--:"]]
        table += [[f"`{n}`", t, row[n]] for n in names for t, row in rows.items() if n in row]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)
