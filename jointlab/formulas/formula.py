"""One formula, one source: the record that gives a card its LaTeX and the library its function."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import sympy as sp

from jointlab.formulas.printing import written_latex
from jointlab.formulas.quantity import Quantity

_REWRITE: ContextVar[tuple["Equation", sp.Expr] | None] = ContextVar("rewrite", default=None)
_RELATIONS = {"=": "=", ":=": ":=", "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "<": "<", ">": ">"}


def as_written() -> AbstractContextManager[None]:
    """Build expressions without SymPy's reordering, so that they print as they were typed."""
    return sp.evaluate(False)


def _evaluated(expression: sp.Basic) -> sp.Basic:
    if not expression.args:
        return expression
    return expression.func(*(_evaluated(argument) for argument in expression.args))


def _elliptic_k(parameter: Any) -> Any:
    from scipy.special import ellipk  # one card needs it, and it is slow to import

    return ellipk(parameter)


@cache
def _compiled(expression: sp.Expr) -> tuple[tuple[sp.Symbol, ...], Callable[..., Any]]:
    arguments = tuple(sorted(expression.free_symbols, key=str))
    modules = [{"elliptic_k": _elliptic_k}, "numpy"]
    return arguments, sp.lambdify(arguments, expression, modules, docstring_limit=0)


@dataclass(frozen=True, eq=False)
class Equation:
    """`left relation right`, computed for `left`, or for `solve_for` if `left` is no lone symbol.

    `name` tells apart two equations for the same quantity; it defaults to that quantity's name.
    The relation `:=` marks a line as a definition, which needs no derivation.
    """

    left: sp.Expr
    right: sp.Expr | int
    relation: str = "="
    solve_for: Quantity | None = None
    name: str = ""

    @property
    def unknown(self) -> Quantity:
        return self.left if self.solve_for is None else self.solve_for

    @cached_property
    def sides(self) -> tuple[sp.Expr, sp.Expr]:
        return _evaluated(self.left), _evaluated(sp.S(self.right))

    @cached_property
    def value(self) -> sp.Expr:
        """The unknown, in terms of the other symbols."""
        left, right = self.sides
        if self.solve_for is None:
            return right
        slope = (left - right).diff(self.solve_for)
        if slope == 0 or slope.has(self.solve_for):
            raise ValueError(f"{left} = {right} is not linear in {self.solve_for}.")
        return (right - left).subs(self.solve_for, 0) / slope


@dataclass(frozen=True, eq=False)
class Formula:
    """The equations of one card. Each is also a NumPy function of its symbols, in SI units:

        decay_rate.sigma(b=1e-3, I=0.0058)

    A symbol that is not given is computed from the card's own equation for it.
    `holds_when` is Markdown; `sources` are keys in the chapter's `sources.toml`.
    """

    id: str
    title: str
    equations: tuple[Equation, ...]
    holds_when: str
    sources: tuple[str, ...] = ()

    @cached_property
    def _named(self) -> dict[str, Equation]:
        named = {equation.name or equation.unknown.name: equation for equation in self.equations}
        if len(named) < len(self.equations):
            raise ValueError(f"Two equations of {self.id} share a name: give one `name=`.")
        return named

    @cached_property
    def symbols(self) -> tuple[Quantity, ...]:
        """In order of first appearance."""
        sides = (sp.S(side) for one in self.equations for side in (one.left, one.right))
        nodes = (node for side in sides for node in sp.preorder_traversal(side))
        return tuple(dict.fromkeys(node for node in nodes if isinstance(node, Quantity)))

    @cached_property
    def _symbol_names(self) -> tuple[str, ...]:
        return tuple(symbol.name for symbol in self.symbols)

    @property
    def lines(self) -> list[str]:
        """LaTeX, one line for each quantity: equations with the same left side form a chain."""
        chains: dict[str, str] = {}
        for equation in self.equations:
            left = written_latex(equation.left)
            right = f" {_RELATIONS[equation.relation]} {written_latex(sp.S(equation.right))}"
            chains[left] = chains.get(left, left) + right
        return list(chains.values())

    @property
    def expressions(self) -> dict[str, sp.Expr]:
        """What each equation computes, by name."""
        return {name: equation.value for name, equation in self._named.items()}

    @property
    def unknowns(self) -> dict[str, Quantity]:
        """The quantity that each equation computes, by name."""
        return {name: equation.unknown for name, equation in self._named.items()}

    @property
    def relations(self) -> dict[str, str]:
        return {name: equation.relation for name, equation in self._named.items()}

    def expanded(self, name: str) -> sp.Expr:
        """An equation's SymPy expression, with the card's earlier equations substituted."""
        names = list(self._named)
        expression = self._current(self._named[name])
        for earlier in reversed(names[: names.index(name)]):
            equation = self._named[earlier]
            if earlier == equation.unknown.name:
                expression = expression.xreplace({equation.unknown: self._current(equation)})
        return expression

    @contextmanager
    def rewritten(self, name: str, expression: sp.Expr) -> Iterator[None]:
        """Compute with a wrong expression for a moment, to see whether a check notices."""
        token = _REWRITE.set((self._named[name], expression))
        try:
            yield
        finally:
            _REWRITE.reset(token)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._named:
            raise AttributeError(f"{self.id} has no {name!r}. It has: {', '.join(self._named)}.")
        return partial(self._call, name)

    def _call(self, name: str, /, **given: Any) -> Any:
        if strangers := given.keys() - self._symbol_names:
            known = ", ".join(self._symbol_names)
            raise TypeError(f"{self.id} has no symbol {min(strangers)}. It has: {known}.")
        result = self._compute(name, given, pending=(name,))
        # So that a build can note where each value came from.
        sys.audit("formula.result", self, name, given, result)
        return result

    def _compute(self, name: str, given: dict[str, Any], pending: tuple[str, ...]) -> Any:
        arguments, function = _compiled(self._current(self._named[name]))
        for needed in (argument.name for argument in arguments):
            if needed in given:
                continue
            if needed not in self._named or needed in pending:
                raise TypeError(f"{self.id}.{pending[0]} needs a value for {needed}.")
            given[needed] = self._compute(needed, given, (*pending, needed))
        return function(*(given[argument.name] for argument in arguments))

    @staticmethod
    def _current(equation: Equation) -> sp.Expr:
        rewrite = _REWRITE.get()
        return rewrite[1] if rewrite and rewrite[0] is equation else equation.value
