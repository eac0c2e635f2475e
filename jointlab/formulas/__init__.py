"""Every formula of the book, once: one module a chapter, built from the records here."""

from jointlab.formulas.formula import Equation, Formula, as_written
from jointlab.formulas.printing import show
from jointlab.formulas.quantity import Quantity, positive

__all__ = ["Equation", "Formula", "Quantity", "as_written", "positive", "show"]
