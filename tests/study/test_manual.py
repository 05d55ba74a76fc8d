"""The guide's commands work as written, and the manual's links lead somewhere."""

import re
from contextlib import chdir

import anndata
import pandas as pd
import pytest
from workspace import TESTS

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def follow(work, page):
    """Run every block of a page of the guide, and return what its commands print, unwrapped."""
    printed = []
    for language, block in BLOCK.findall((ROOT / "docs/guide" / page).read_text("utf-8")):
        if language == "python":
            with chdir(work.folder):
                exec(block, {})
        else:
            for command in block.replace("\\\n", "").splitlines():
                printed += work.call(command.removeprefix("reseed ")).out.split()
    return " ".join(printed)


def sizes(work, file):
    return list(pd.read_csv(work.folder / file)["cluster"].value_counts())


@pytest.mark.usefixtures("unrendered_figures")
def test_the_worked_paths_give_what_they_say(work):
    printed = follow(work, "single-cells.md")
    assert "No cluster follows 'donor' or the total counts" in printed
    clusters = anndata.read_h5ad(work.folder / "cells.h5ad").obs["reseed_cluster"].astype(int)
    assert clusters.value_counts().to_dict() == {0: 120, 1: 90, 2: 78, 3: 12}

    printed = follow(work, "bulk-cohort.md")
    assert "k = 3 beats the null best" in printed
    assert "No cluster follows 'sex'" in printed
    assert sizes(work, "subtypes.csv") == [24, 20, 16]

    follow(work, "engineering-table.md")
    assert sizes(work, "clusters.csv") == [150, 40, 10]
    assert list(work.table("rare_groups", "pumps")["groups_spanned"]) == [8]
    assert list(pd.read_csv(work.folder / "today-clusters.csv")["cluster"]) == [0, 1, -1]

    for name in ("cells", "cohort", "pumps"):
        assert (work.folder / "reports" / name / "index.html").exists()


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_and_anchor_resolves():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken
