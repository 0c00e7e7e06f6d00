"""Recipes that rebuild the bundled checkpoints from public data."""
