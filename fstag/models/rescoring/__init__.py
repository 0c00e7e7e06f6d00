"""A second look at whole spans, for the stored KernelCRF checkpoints that have one. EvidenceCRF takes none."""
