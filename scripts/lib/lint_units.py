"""usage: lint_units.py BUILD [COMMIT]

Prints what clang-tidy should check: every source of a build, or only enough of them to cover the
C++ files that differ from a commit. Most are unity sources, which parse their headers once for all.
"""

import functools
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEARCHED = [ROOT / name for name in ["include", "src", "tests"]]


@functools.cache
def includes(file: Path) -> list[Path]:
    names = re.findall(r'^#include ["<](.+?)[">]', file.read_text(), re.MULTILINE)
    places = ([folder / name for folder in [file.parent, *SEARCHED]] for name in names)
    found = (next(filter(Path.is_file, paths), None) for paths in places)
    return [path.resolve() for path in found if path]


def reach(unit: Path) -> set[Path]:
    seen, waiting = set(), [unit]
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            waiting += includes(file)
    return seen


def changed_since(commit: str) -> set[Path]:
    commands = [["diff", "--name-only", commit], ["ls-files", "--others", "--exclude-standard"]]
    printed = (subprocess.check_output(["git", *words], cwd=ROOT, text=True) for words in commands)
    return {ROOT / name for names in printed for name in names.splitlines()}


def covering(units: set[Path], files: set[Path]) -> set[Path]:
    """A header that no changed source includes takes the smallest unit that does."""
    reached = {unit: reach(unit) for unit in sorted(units)}
    chosen: set[Path] = set()
    for file in sorted(files, key=lambda path: (path.suffix != ".cpp", path)):
        holders = [unit for unit, all_files in reached.items() if file in all_files]
        if holders and chosen.isdisjoint(holders):
            chosen.add(min(holders, key=lambda unit: len(reached[unit])))
    return chosen


def main() -> None:
    commands = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
    units = {Path(command["file"]) for command in commands}
    # The stubs and the sources that need CUDA's headers are in no target of the CPU's build.
    units |= {*ROOT.glob("src/*/no_*.cpp"), *ROOT.glob("src/*/cuda*.cpp")}
    units |= {*ROOT.glob("tests/null_cuda/*.cpp")}
    if len(sys.argv) > 2:
        changed = changed_since(sys.argv[2])
        if ROOT / ".clang-tidy" not in changed:
            units = covering(units, changed)
    # The largest first, so that the cores finish together.
    for unit in sorted(units, key=lambda unit: -len(reach(unit))):
        print(unit)


main()
