"""What a handout imports: questions, self-checks and verdicts. It needs only NumPy."""
