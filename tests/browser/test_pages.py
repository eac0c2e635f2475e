"""Every page, in one visit each: maths, errors, links, images, accessibility and the phone."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from bs4 import BeautifulSoup
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}


@cache
def anchors(path):
    return set(re.findall(r'\sid="([^"]+)"', path.read_text(encoding="utf-8")))


class Auditor:
    def __init__(self, tab):
        self.tab, self.errors, self.passed_looks = tab, [], set()
        tab.add_init_script(AXE_SCRIPT)
        tab.add_init_script(path=Path(__file__).with_name("audit.js"))
        tab.on("pageerror", lambda error: self.errors.append(str(error)))
        tab.on("console", self._note)

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def faults(self, folder, address, name):
        self.tab.evaluate("document.body.style.display = 'none'")  # spares the last page a layout
        self.tab.set_viewport_size(PHONE)
        self.errors.clear()
        self.tab.goto(address + name)
        faults, links = self.tab.evaluate("audit.phone()")
        faults += [*self._broken_links(folder, address, links), *self._dead_menu()]
        self.tab.set_viewport_size(DESKTOP)
        # As one string, since Playwright is slow to pass a long list.
        found, looks = self.tab.evaluate("audit.desktop", "\n".join(self.passed_looks))
        self.passed_looks.update(looks)
        return faults + found + [f"console error: {error}" for error in self.errors]

    def _dead_menu(self):
        """With a real click and key, but no locator, since the first on each page is slow."""
        button = self.tab.evaluate("audit.menuButton()")
        if not button or not self.tab.evaluate("audit.menuComesTo(false)"):
            return ["dead menu: it has no button, or starts open"]
        self.tab.mouse.click(*button)
        if not self.tab.evaluate("audit.menuComesTo(true)"):
            return ["dead menu: it does not open"]
        self.tab.keyboard.press("Escape")
        return [] if self.tab.evaluate("audit.menuComesTo(false)") else ["dead menu: it stays open"]

    def _broken_links(self, folder, address, links):
        for link in sorted(links):
            if link.startswith(address):
                path, anchor = folder / unquote(urlsplit(link).path[1:]), urldefrag(link).fragment
                if not path.is_file():
                    yield f"broken link: {link}"
                elif anchor and unquote(anchor) not in anchors(path):
                    yield f"broken anchor: {link}"


@pytest.fixture(scope="module")
def auditor(tab):
    return Auditor(tab)


def test_page(site, address, auditor, page_name):
    faults = auditor.faults(site, address, page_name)
    assert not faults, "\n".join(faults)


LONG = " + ".join(rf"\frac{{a_{{{n}}}}}{{b}} \sin(x - y)" for n in range(8))


@pytest.mark.parametrize(
    "markup, fits",
    [
        (rf'<div class="math">\[z = {LONG}\]</div>', True),
        (rf'<p>So <span class="math">\(z = {LONG}\)</span>, in a sentence.</p>', True),
        (
            rf'<div class="math">\[\begin{{aligned}} z &= {LONG} \\ &= 0\end{{aligned}}\]</div>',
            True,
        ),
        (rf'<div class="math">\[z = 2\left({LONG}\right)\]</div>', True),
        (rf'<div class="math">\[\frac{{{LONG}}}{{2}}\]</div>', False),
    ],
    ids=["displayed", "inline", "aligned", "bracketed", "unbreakable"],
)
def test_a_long_formula_is_fitted_to_a_phone_or_else_reported(
    site, serve, auditor, tmp_path, markup, fits
):
    page = BeautifulSoup((site / "search.html").read_text(encoding="utf-8"), "html.parser")
    article = BeautifulSoup(f'<article class="bd-article">{markup}</article>', "html.parser")
    page.select_one(".bd-search-container").replace_with(article)
    (tmp_path / "page.html").write_text(str(page), encoding="utf-8")
    (tmp_path / "_static").symlink_to(site / "_static")
    tab = auditor.tab
    tab.set_viewport_size(DESKTOP)
    tab.goto(f"{serve(tmp_path)}page.html")
    tab.evaluate("audit.prepare()")
    tab.set_viewport_size(PHONE)
    assert (not tab.evaluate("audit.clippedMaths()")) == fits
    expect(tab.locator("div.math.scrolls")).to_have_count(0 if fits else 1)


def test_the_contents_drawer_closes_on_the_chosen_section(address, tab):
    tab.set_viewport_size(PHONE)
    tab.goto(f"{address}book/start.html")
    tab.locator(".secondary-toggle").click()
    entry = tab.locator("#pst-page-toc-nav a").last
    entry.click()
    expect(entry).not_to_be_in_viewport()
    expect(tab.locator("article h2").last).to_be_in_viewport()


def test_the_menu_marks_this_page_and_unfolds_its_chapter_alone(site, address, tab):
    card = next(site.glob("book/*/cards/*.html")).relative_to(site).as_posix()
    tab.set_viewport_size(DESKTOP)
    tab.goto(address + card)
    menu = tab.locator(".bd-links")
    here = menu.locator("[aria-current=page]")
    expect(here).to_be_visible()
    expect(here).to_have_text(tab.title().split(" — ")[0])
    assert menu.locator("details[open]:not(:has([aria-current]))").count() == 0
    listed = menu.locator("a").evaluate_all("links => links.map(link => link.pathname.slice(1))")
    assert sorted(listed) == sorted(
        path.relative_to(site).as_posix() for path in site.glob("book/**/*.html")
    )


def test_a_page_draws_its_icons_without_their_script_or_the_search_index(address, tab):
    tab.set_viewport_size(PHONE)
    tab.goto(f"{address}book/start.html")
    loaded = tab.evaluate("performance.getEntriesByType('resource').map(one => one.name).join()")
    assert "fontawesome.js" not in loaded and "searchindex.js" not in loaded
    glyph = "icon => getComputedStyle(icon, '::before').content"
    icons = tab.locator(".fa-solid, .fas").evaluate_all(f"icons => icons.map({glyph})")
    assert icons and not {"none", "normal"} & set(icons)


def test_the_download_button_shows_the_focus(address, tab):
    tab.goto(f"{address}book/start.html")
    button = tab.get_by_role("button", name="Download this page")
    expect(button).to_have_css("outline-style", "none")
    button.focus()
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Tab")
    expect(button).to_have_css("outline-style", "solid")


def test_the_audit_finds_each_planted_fault(site, auditor, serve, tmp_path):
    (tmp_path / "_static").symlink_to(site / "_static")
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="1"/>')
    address = serve(tmp_path)
    same_server_by_another_name = address.replace("127.0.0.1", "localhost")
    (tmp_path / "page.html").write_text(rf"""<!doctype html><html lang="en"><title>Faults</title>
        <style>[data-theme=dark] .faint {{ color: #ddd }} .c {{ color: #eee }}</style>
        <script src="_static/mathjax/tex-chtml.js"></script><script>missing()</script>
        <main><article><section><p class="faint">Faint</p> <p>$x$</p> <span class="math">y</span>
        <span class="math">\(\frac{{1}}\)</span> <span class="math">\(\thta\)</span>
        <a href="gone.html">Gone</a> <a href="#nowhere">Nowhere</a> <button></button>
        <img alt="Dot" src="{same_server_by_another_name}dot.svg"> <p style="width: 900px">Wide</p>
        <pre><span class="c">#</span> <span class="c">Pale</span> <span class="c">too</span></pre>
        <div class="math" style="width: 40px">\(a + b + c\)</div>
        <div style="overflow: auto"><table style="width: 900px"><tr><td>Cut</td></tr></table></div>
        </section></article></main>""")
    faults = "\n".join(auditor.faults(tmp_path, address, "page.html"))
    for planted in (
        "bad maths: Missing argument",
        r"bad maths: \thta",
        "unrendered maths: y",
        "unrendered maths: $x$",
        "console error: missing is not defined",
        "broken link",
        "broken anchor",
        "another host",
        "broken image",  # the file is there, so the request was blocked
        "sideways overflow",
        "dead menu",
        "formula wider than its box: a+b+c",
        "formula is a Tab stop",
        "table scrolls with no sign of it: Cut",
        "axe button-name, desktop",
        'axe color-contrast, dark theme: <p class="faint">',
        'axe color-contrast, light theme: <span class="c">Pale',
    ):
        assert planted in faults
