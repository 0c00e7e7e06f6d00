"""Span F1 and per-label reports."""
