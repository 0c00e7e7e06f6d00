site_name: fstag
site_description: Few-shot slot and entity tagging
site_dir: build/site
use_directory_urls: false

# Paths are from the repository's root; see docs/site_files.py.
hooks: [docs/site_files.py]
watch: [README.md, fstag]
nav:
  - Overview: README.md
  - Tutorial:
      - Your first tagger: docs/tutorial.md
      - Labelling in the browser: docs/labelling.md
      - Evaluation: docs/evaluation.md
      - fstag or another tool?: docs/comparison.md
  - Jobs:
      - Extracting records: docs/extraction.md
      - Tables: docs/tables.md
      - Documents and mails: docs/documents.md
      - Redaction: docs/redaction.md
      - An assistant's intents: docs/assistant.md
      - Choosing what to label: docs/suggestions.md
      - Serving over HTTP: docs/serving.md
      - Inside spaCy: docs/spacy.md
  - Reference:
      - Tagging in Python: docs/pipeline.md
      - The command: docs/command.md
      - Files of examples: docs/files.md
      - Patterns and known values: docs/rules.md
      - Typed values: docs/values.md
      - Checkpoints and the Hub: docs/checkpoints.md
      - Accuracy: docs/accuracy.md
      - Speed: docs/speed.md
      - API: docs/api.md
      - Architecture: docs/architecture.md
      - Changelog: CHANGELOG.md
  - Research:
      - Models: docs/models.md
      - Training: docs/training.md
      - The papers' benchmarks: docs/papers.md
      - Full results: examples/benchmarks/RESULTS.md

not_in_nav: |
  /examples/
  /fstag/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_if_no_docstring: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            signature_crossrefs: true
            line_length: 88
            docstring_section_style: list
            # A docstring may describe an argument of `__init__`, or a key of a TypedDict, which has its type elsewhere.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            # Private names, and the hooks of the libraries that fstag's classes extend.
            filters: ["!^_", "^__(init|call)__$", "!^(preprocess|postprocess|check|build_head|to_diff_dict)$"]
