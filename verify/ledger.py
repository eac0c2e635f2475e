"""Every card and check of a build, and the rules that they must meet together."""

import importlib.metadata
import json
import platform
from collections import Counter
from dataclasses import asdict, replace

from verify.book import Book
from verify.records import NOT_RUN, PASSED, Card, Check
from verify.runs import Run, Runs

FORMAT = 1
_LIBRARIES = ("mujoco", "sympy", "numpy", "scipy", "numba", "casadi", "matplotlib")
_TOOLS = ("jupyter-book", "myst-nb", "nbval")


def versions() -> dict[str, str]:
    installed = {name: importlib.metadata.version(name) for name in _LIBRARIES + _TOOLS}
    return installed | {"python": platform.python_version()}


class Ledger:
    """Read from the current runs alone, so that nothing in it can be stale."""

    def __init__(self, book: Book) -> None:
        self.book = book
        saved = Runs(book)
        self.runs: dict[str, Run] = {
            page.name: run for page in book.runnable if (run := saved.current(page))
        }
        self.cards: list[Card] = []
        self.checks: list[Check] = []
        for page in book.pages:
            if run := self.runs.get(page.name):
                cards = [Card(**record) for record in run.records("card")]
                checks = [Check(**record) for record in run.records("check")]
                self.cards += [replace(card, page=page.name) for card in cards]
                self.checks += [replace(check, page=page.name) for check in checks]
            elif book.missing_recordings(page):
                self.checks += page.declared_checks()

    def checks_of(self, card: Card) -> list[Check]:
        return [check for check in self.checks if card.id in check.cards]

    def survivors(self, card: Card) -> list[str]:
        """Mutants that no check caught. Case studies do not count: their data may be absent."""
        caught = {
            mutant
            for check in self.checks_of(card)
            if not self.book.all_pages[check.page].recordings
            for mutant in check.caught.get(card.id, [])
        }
        return [mutant for mutant in card.mutants if mutant not in caught]

    def caught(self, *cards: Card) -> tuple[int, int]:
        """How many mutants were caught, and of how many: those of `cards`, or else of all."""
        total = sum(len(card.mutants) for card in cards or self.cards)
        return total - sum(len(self.survivors(card)) for card in cards or self.cards), total

    def not_run(self) -> list[Check]:
        return [check for check in self.checks if check.status == NOT_RUN]

    def faults(self) -> list[str]:
        """Every reason not to publish. Failed pages come alone, as the rest follows from them."""
        return self._run_faults() or self._id_faults() + self._card_faults()

    def _run_faults(self) -> list[str]:
        faults = []
        for page in self.book.runnable:
            run = self.runs.get(page.name)
            if run is None:
                faults.append(
                    f"{page.name}: it has no current run. Either nbval did not collect it, "
                    "or it or the library has changed since. Run `make book`."
                )
            else:
                faults += [f"{page.name}, {failure}" for failure in run.failures]
        return faults

    def _id_faults(self) -> list[str]:
        counts = Counter(check.id for check in self.checks)
        faults = []
        for check in self.checks:
            page = self.book.all_pages[check.page]
            if counts[check.id] > 1:
                faults.append(f"{check.page}: the check id {check.id} is used more than once.")
            if page.recordings and check.id not in {one.id for one in page.declared_checks()}:
                faults.append(
                    f"{check.page}: spell out the id {check.id} in its call, so that it can be "
                    "listed as not run when the recording is missing."
                )
            faults += [
                f"{check.page}: check {check.id} serves {card}, which has no card in _toc.yml."
                for card in check.cards
                if card not in self.book.card_pages
            ]
        return faults

    def _card_faults(self) -> list[str]:
        faults = []
        for page in self.book.pages:
            shown = [card.id for card in self.cards if card.page == page.name]
            if shown != ([page.path.stem] if page.is_card else []):
                faults.append(f"{page.name}: `card(...)` belongs on cards/<its id>.md, once.")
        for card in self.cards:
            kinds = {check.kind for check in self.checks_of(card) if check.status == PASSED}
            if not kinds:
                faults.append(f"{card.page}: card {card.id} has no check.")
            elif card.basis == "derived" and "symbolic" not in kinds:
                faults.append(f"{card.page}: card {card.id} is derived, but has no symbolic check.")
            # Mutants prove the author's checks. On another rig the ledger only counts them.
            if kinds and not self.book.rig:
                faults += [
                    f"{card.page}: no numeric check of {card.id} catches the mutant {mutant}"
                    for mutant in self.survivors(card)
                ]
        return faults

    def write(self) -> None:
        cards = [
            {
                "id": card.id,
                "number": self.book.card_number(card.id) if card.id in self.book.card_pages else "",
                "page": card.page,
                "title": card.title,
                "mutants": len(card.mutants),
                "mutants_caught": self.caught(card)[0],
            }
            for card in self.cards
        ]
        checks = [asdict(check) for check in self.checks]
        for check in checks:
            del check["caught"], check["latex"]
        content = {"format": FORMAT, "versions": versions(), "cards": cards, "checks": checks}
        text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
        (self.book.build / "checks.json").write_text(text + "\n", encoding="utf-8")
