"""How a claim is checked and shown. These five functions are all that a page needs."""

import sys

from verify.checks import CheckFailed, check, derived
from verify.outputs import card, figure, table

__all__ = ["CheckFailed", "card", "check", "derived", "figure", "table"]
# jsonschema would spend two seconds in every process on this optional grammar, unused by notebooks.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
