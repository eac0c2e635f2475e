"""The plots of a report, in the style that the book shares."""
