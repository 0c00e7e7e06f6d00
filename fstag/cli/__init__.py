"""The fstag command: one module per subcommand."""
