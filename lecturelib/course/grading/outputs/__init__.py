"""The files that a run writes. Each can be deleted, and the next run makes it again."""
