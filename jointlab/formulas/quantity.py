"""A SymPy symbol that knows how it is printed, what it means and its unit."""

from typing import Any

import sympy as sp


class Quantity(sp.Symbol):
    """`name` is the keyword in Python. `unit` reads like "N·m·s/rad"; "1" is a pure number."""

    latex: str
    meaning: str
    unit: str

    def __new__(
        cls, name: str, latex: str, meaning: str, unit: str, **assumptions: bool
    ) -> "Quantity":
        # Uncached, so that two modules can never overwrite each other's meaning.
        self = sp.Symbol.__xnew__(cls, name, real=True, **assumptions)
        self.latex, self.meaning, self.unit = latex, meaning, unit
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str, ...], dict[str, bool]]:
        assumptions = {key: value for key, value in self._assumptions_orig.items() if key != "real"}
        return (self.name, self.latex, self.meaning, self.unit), assumptions

    def _latex(self, printer: Any) -> str:
        return self.latex

    def of(self, variable: sp.Symbol) -> sp.Expr:
        """This quantity as an unknown function of `variable`, for a differential equation."""
        return sp.Function(self.latex, real=True)(variable)


def positive(name: str, latex: str, meaning: str, unit: str) -> Quantity:
    """A quantity above zero, which lets SymPy simplify its roots and signs."""
    return Quantity(name, latex, meaning, unit, positive=True)
