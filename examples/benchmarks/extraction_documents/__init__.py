"""Made-up business documents, rendered to PDF, for `benchmarks.extraction`. A model wrote their wording."""
