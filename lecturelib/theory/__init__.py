"""Labellings, and the book's bounds, filed by the quantity that they bound.

Each numeric argument of a bound is a number or an array, and arrays broadcast against each
other. A count that enters only through its logarithm may have any size, and any other number
may reach 10³⁰⁰. A bound on an error rate says nothing when it exceeds 1. It is returned all the
same, so that a figure can show where that happens.
"""
