"""Rows, files and folders, taken apart for redaction and put together again."""
