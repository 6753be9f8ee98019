"""pandas with plots: cleaning, summarising and drawing a synthetic table of weather."""

import math

from benchmarks.ordinary_course import solution, ways
from support.ordinary import answer, by_hand, cell, check, given


def _row(day, town):
    degrees = 10 + 3 * town - 9 * math.cos(day / 58) + (day * 7 + town) % 5
    return (
        f"{'ABC'[town]},{day},{'' if (day + town) % 37 == 0 else round(degrees, 1)},{day * 13 % 9}"
    )


_ROWS = [_row(day, town) for town in range(3) for day in range(730)]
FILES = {"data/weather.csv": "\n".join(["town,day,degrees,rain", *_ROWS]).encode()}
_CLEAN = "return table.dropna(subset=['degrees']).reset_index(drop=True)"
_MEANS = "return table.groupby('town')['degrees'].mean()"
_DRAW = """figure, axes = plt.subplots()
for town, rows in table.groupby('town'):
    axes.plot(rows['day'], rows['degrees'].rolling(14).mean(), label=town)
axes.set_xlabel('day')
axes.legend()
return axes"""
CELLS = [
    cell("# Weather\nTwo years in three synthetic towns.", "markdown"),
    given(
        "load",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport pandas as pd\n\n"
        "weather = pd.read_csv('data/weather.csv')\nweather.head()",
    ),
    answer("clean", solution("clean(table)", _CLEAN)),
    check(
        "cleans",
        2,
        "# Rows without a temperature go\nassert clean(weather)['degrees'].notna().all()",
        "assert list(clean(weather).index) == list(range(weather['degrees'].count()))",
    ),
    answer("means", solution("town_means(table)", _MEANS)),
    cell("town_means(weather).round(1)"),
    check(
        "averages",
        2,
        "# One mean for each town\nassert list(town_means(weather).index) == ['A', 'B', 'C']",
        "small = pd.DataFrame({'town': list('AAAB'), 'degrees': [1.0, 2.0, 6.0, 5.0]})\n"
        "assert town_means(small).tolist() == [3.0, 5.0]",
    ),
    answer("draw", solution("draw(table)", _DRAW)),
    check(
        "draws",
        2,
        "# A line for each town, with labels\naxes = draw(weather)\nassert len(axes.lines) == 3",
        "assert axes.get_xlabel() and axes.get_legend()",
    ),
    cell("Draw how the rain is distributed.", "markdown"),
    by_hand("rain", 3, "weather['rain'].plot.hist();", "code"),
]
ANSWERS = {
    "clean": ways(
        "clean(table)",
        [_CLEAN, "return table[table.degrees.notna()].reset_index(drop=True)"],
        ["return table.dropna()", "return table.fillna(0)", "table.dropna()\nreturn table"],
    ),
    "means": ways(
        "town_means(table)",
        [_MEANS, "return table.pivot_table('degrees', 'town')['degrees']"],
        [_MEANS.replace("mean", "median"), _MEANS.replace("'town'", "'Town'")],
    ),
    "draw": ways(
        "draw(table)",
        [_DRAW, "return table.pivot(index='day', columns='town', values='degrees').plot()"],
        [_DRAW.replace("axes.legend()\n", ""), "return table.plot('day', 'degrees')"],
    ),
    "rain": (
        ["plt.hist(weather.rain, bins=9)\nplt.show()", "weather.boxplot('rain', 'town');"],
        [],
    ),
}
