"""KernelCRF. No bundled checkpoint uses it, and those that users stored keep their results."""
