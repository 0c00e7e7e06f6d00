"""`fstag.load`: from a name to a Tagger. It imports torch only when a checkpoint cannot do without."""
