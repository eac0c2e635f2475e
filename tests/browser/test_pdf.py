"""Printing, on a few pages of the site: the whole book takes minutes."""

import shutil

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from verify.pdf.__main__ import main

KEPT = ("book/free-decay/exercises.html", "book/labs/servo.html")
SHEET = "book/reference/formulas.html"


def edit(path, change):
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    change(page)
    path.write_text(str(page), encoding="utf-8")


@pytest.fixture
def build(site, tmp_path):
    """A copy of the site whose menu lists two pages, and whose sheet has one chapter."""
    if not all((site / page).exists() for page in KEPT):
        pytest.skip("This site holds one chapter, and the test prints pages from two.")
    copy = tmp_path / "html"
    for page in (*KEPT, SHEET, "search.html"):
        (copy / page).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site / page, copy / page)
    for folder in ("_static", "_images"):
        (copy / folder).symlink_to(site / folder)

    def shorten_menu(page):
        for link in page.select(".bd-links li > a"):
            if link["href"] not in KEPT:
                link.extract()

    edit(copy / "search.html", shorten_menu)
    edit(copy / SHEET, lambda page: [one.extract() for one in page.select("section ~ section")])
    return tmp_path


def add_to_sheet(build, markup):
    addition = BeautifulSoup(markup, "html.parser")
    edit(build / "html" / SHEET, lambda page: page.select_one("article section").append(addition))


def test_it_prints_the_book_and_the_sheet(build):
    terms = " + ".join(["x"] * 40)
    wide_card = rf'<div class="formula-card"><div class="math">\[{terms}\]</div></div>'
    add_to_sheet(build, f"{wide_card}<pre>{'long ' * 60}end</pre>")
    assert main([str(build)]) == 0

    book = PdfReader(build / "pdf" / "book.pdf")
    text = [" ".join(page.extract_text().split()) for page in book.pages]
    assert "Damping and Friction in Robot Joints" in text[0]
    assert [mark.title for mark in book.outline][:1] == ["Contents"]
    for mark in book.outline[1:]:
        index = book.get_destination_page_number(mark)
        assert mark.title in text[index]
        assert f"{mark.title} {index + 1}" in text[1]
    everything = " ".join(text)
    assert "four times the stiffness needs twice the damping" in everything  # a solution
    assert "This lab is interactive" in everything
    assert "Download CSV" not in everything
    assert b"file:" not in (build / "pdf" / "book.pdf").read_bytes()

    sheet = " ".join(
        page.extract_text() for page in PdfReader(build / "pdf/formula-sheet.pdf").pages
    )
    assert "F1.01" in sheet
    assert "long end" in " ".join(sheet.split())


def test_it_refuses_to_clip(build, capsys):
    add_to_sheet(build, rf'<div class="math">\[{" + ".join(["x"] * 200)}\]</div>')
    assert main([str(build)]) == 1
    assert "Formula sheet: too wide for the page" in capsys.readouterr().err
    assert not (build / "pdf").exists()


def test_it_says_to_build_first(tmp_path, capsys):
    assert main([str(tmp_path)]) == 1
    assert "Run `make book`" in capsys.readouterr().err
