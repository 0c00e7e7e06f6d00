"""From a torch model to what a Tagger holds, and back to a checkpoint."""
