"""Benchmarks of accuracy, speed and memory. Run them from the examples folder, as `python -m benchmarks.<name>`."""
