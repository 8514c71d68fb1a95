"""Scoring one submission: reading its notebook, running it, and judging each answer."""
