"""Examples, words, tags, file formats and episodes. Nothing here needs torch."""
