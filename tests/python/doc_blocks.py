"""The code blocks of the manual. As a program, it gathers the C++ ones in one source file."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    """Each block's language, whether it can run in a test, and its code."""
    found = re.findall(
        r"^```(\w+)( no-run)?\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )
    return [(language, not mark, code) for language, mark, code in found if language in languages]


def cpp_source():
    """Each program gets a namespace, so that LibTorch's headers are parsed once for all."""
    programs = [code for page in PAGES for _, _, code in blocks(page, "cpp")]
    include = re.compile(r"^#include .*\n", re.MULTILINE)
    includes = sorted({line for code in programs for line in include.findall(code)})
    bodies = (
        f"namespace block{i} {{\n{include.sub('', code)}}}\n" for i, code in enumerate(programs)
    )
    return "".join([*includes, *bodies])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(cpp_source())
