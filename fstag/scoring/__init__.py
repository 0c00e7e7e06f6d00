"""The sums behind a span's score, as functions of arrays: torch differentiates them, and NumPy serves them."""
