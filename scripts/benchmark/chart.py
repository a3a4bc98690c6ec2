"""Draws docs/speed.svg from the speed tables of docs/performance.md, so that the two agree."""

import itertools
from html import escape

from .workloads import ROOT

LEFT, BAR, ROW = 120, 290, 18


def read_tables() -> dict[str, dict[str, float]]:
    """The seconds by runtime, of each contest on one long recording."""
    contests: dict[str, dict[str, float]] = {}
    for section in (ROOT / "docs/performance.md").read_text().split("\n### With ")[1:]:
        processor, *lines = section.splitlines()
        table = itertools.dropwhile(lambda line: not line.startswith("| work |"), lines)
        for line in list(itertools.takewhile(bool, table))[2:]:
            work, model, runtime, seconds = (cell.strip() for cell in line.split("|")[1:5])
            if work:
                times: dict[str, float] = {}
                if work.endswith("minutes"):
                    contests[f"{model}, {work}, two cores with {processor}"] = times
            times[runtime] = float(seconds)
    return contests


def draw() -> None:
    shapes, y = [], 10
    for title, times in read_tables().items():
        y += ROW
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{escape(title)}</text>')
        for runtime, seconds in sorted(times.items(), key=lambda item: item[1]):
            y += ROW
            width = round(BAR * seconds / max(times.values()))
            colour = "#2563eb" if runtime == "Pinna" else "#9ca3af"
            shapes += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{escape(runtime)}</text>',
                f'<rect x="{LEFT}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                f'<text x="{LEFT + width + 6}" y="{y}">{seconds} s</text>',
            ]
        y += 8
    path = ROOT / "docs/speed.svg"
    size = f'width="{LEFT + BAR + 70}" height="{y + 10}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    path.write_text("\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"]))
    print(path)
