"""Highlighted spans and reports, for terminals and HTML."""
