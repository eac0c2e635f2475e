"""The Sphinx extension. Sphinx runs no cell: it is handed each page's current, passing run."""

import json
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from verify import gate
from verify.book import Book, BuildError
from verify.ledger import Ledger
from verify.site.downloads import Downloads
from verify.site.hosting import Hosting
from verify.site.markup import Markup
from verify.site.menu import menu_below
from verify.site.notebooks import site_notebook
from verify.site.symbols import cards_by_spelling


class Refusal(SphinxError):
    category = "The book is not verified"


class _Site:
    def prepare(self, app: Sphinx, config: Config) -> None:
        """Refuse an unverified book, also when someone calls `jupyter-book build` directly."""
        book = Book.from_environment(Path(app.srcdir))
        try:
            ledger = Ledger(book)
            if faults := gate.before_running(book) or gate.after_running(ledger):
                raise BuildError(*faults)
            markup = self.markup = Markup(ledger, Hosting.from_environment())
            self.shown = {page.name: site_notebook(page, markup) for page in book.pages}
            self.downloads = {page.name: Downloads(page, markup) for page in book.pages}
        except BuildError as error:
            raise Refusal(str(error)) from None
        # Sphinx compiles these for each page, so one pattern is far quicker than one for each.
        names = self.shown if book.chapter else ["book/**"]
        config.include_patterns = [f"{name}.md" for name in names]
        # These do nothing while pages are read, but do not declare it.
        for name in ("sphinx_multitoc_numbering", "sphinx-mathjax-offline"):
            app.extensions[name].parallel_read_safe = True

    def all_outdated(self, app: Sphinx, *_: object) -> list[str]:
        """Sphinx cannot see that a run has changed, and would forget last time's warnings."""
        return list(self.shown)

    def read(self, app: Sphinx, docname: str, source: list[str]) -> None:
        source[0] = json.dumps(self.shown[docname])

    def read_menu(self, app: Sphinx, env: BuildEnvironment) -> None:
        self.menu = menu_below(env, app.config.root_doc)

    def finish_page(
        self, app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object
    ) -> None:
        context["menu"] = self.menu
        if pagename == "search":
            context["cards_by_symbol"] = cards_by_spelling(self.markup.ledger)
        elif pagename in self.downloads:
            context["ipynb_source"] = f"{pagename}.ipynb"

    def add_buttons(
        self, app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object
    ) -> None:
        if page := self.markup.ledger.book.all_pages.get(pagename):
            context["header_buttons"][:0] = self.markup.hosting.buttons(page)

    def finish_site(self, app: Sphinx, error: Exception | None) -> None:
        """Last, to replace Sphinx's copies of the pages' source, which hold the solutions."""
        if error:
            return
        for downloads in self.downloads.values():
            downloads.write(Path(app.outdir, "_sources"))
        if self.markup.wheel:
            self.markup.wheel.write(Path(app.outdir))


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    """The site has no live kernel, and Thebe's script is declared twice, which is an error."""
    for files in (context.get("script_files", []), context.get("css_files", [])):
        files[:] = [
            one for one in files if "thebe" not in f"{one.filename}{one.attributes}".lower()
        ]


def setup(app: Sphinx) -> dict[str, Any]:
    site = _Site()
    app.connect("config-inited", site.prepare)
    app.connect("env-get-outdated", site.all_outdated)
    app.connect("source-read", site.read)
    app.connect("env-check-consistency", site.read_menu)
    # The theme makes its own buttons between these two.
    app.connect("html-page-context", site.finish_page, priority=400)
    app.connect("html-page-context", site.add_buttons, priority=600)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("build-finished", site.finish_site)
    app.set_html_assets_policy("always")  # badges hold maths that Sphinx does not see
    return {"parallel_read_safe": True, "parallel_write_safe": True}
