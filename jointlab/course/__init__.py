"""What only the book and a class need. The library imports nothing from here."""
