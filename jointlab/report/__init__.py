"""Results for people and scripts: text, JSON and self-contained HTML."""
