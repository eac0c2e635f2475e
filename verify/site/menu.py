"""The site's menu, read once. The theme would copy every page's headings again for each page."""

from dataclasses import dataclass

from sphinx import addnodes
from sphinx.environment import BuildEnvironment


@dataclass(frozen=True)
class Entry:
    page: str
    title: str
    children: tuple["Entry", ...]

    def holds(self, page: str) -> bool:
        return page == self.page or any(child.holds(page) for child in self.children)


def menu_below(env: BuildEnvironment, page: str) -> list[tuple[str | None, list[Entry]]]:
    """The caption and the entries of each part of the contents that hang from `page`."""
    return [
        (part.get("caption"), [_entry(env, name, title) for title, name in part["entries"]])
        for part in env.tocs[page].findall(addnodes.toctree)
    ]


def _entry(env: BuildEnvironment, page: str, title: str | None) -> Entry:
    number = "".join(f"{one}." for one in env.toc_secnumbers.get(page, {}).get("") or ())
    children = tuple(one for _, entries in menu_below(env, page) for one in entries)
    return Entry(page, f"{number} {title or env.titles[page].astext()}".strip(), children)
