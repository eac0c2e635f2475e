"""The colours and dashes of every figure."""

from typing import Any

# From Okabe and Ito's palette, which stays distinct for colour-blind readers.
BLUE, ORANGE, GREEN, PURPLE, GOLD = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
GREY, LIGHT, INK = "#6B7280", "#D1D5DB", "#1F2937"

# Each colour has its own dashes, so that the curves can be told apart in print.
STYLES: tuple[dict[str, Any], ...] = (
    {"color": BLUE},
    {"color": ORANGE, "linestyle": "--"},
    {"color": GREEN, "linestyle": "-."},
    {"color": PURPLE, "linestyle": ":"},
)
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 1.0, "linestyle": ":"}
