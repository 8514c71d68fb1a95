"""What the mathematics needs and no lecture names: checks, errors, tables and batches."""
