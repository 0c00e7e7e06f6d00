"""Episodic training with Accelerate, and adaptation to one support set."""
