"""Checks the manual's links, and the syntax and options of its shell and Python examples."""

import functools
import re
import subprocess

import pytest
from doc_blocks import PAGES, blocks
from serving import PINNA


@functools.cache
def words_of(command):
    return subprocess.check_output([PINNA, "--list-options", command], text=True).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_parse_and_name_real_options(page):
    for language, _, code in blocks(page, "sh", "python"):
        if language == "python":
            compile(code, "the example", "exec")
            continue
        subprocess.run(["bash", "-n", "-c", code], check=True)
        for call in re.findall(r"^(?:.*bin/|exec |\s*)pinna ([^#|\n]*)", code, re.MULTILINE):
            assert set(re.findall(r"--[\w-]+", call)) <= set(words_of(call.split()[0])), call


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"
