"""The pipeline and the engines behind it."""
