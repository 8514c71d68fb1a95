"""Grading a class, from a download to a gradebook.

`intake` reads what the instructor gives, and adds it to the `record`. From the record alone,
`accounts` finds each student's latest work, and `enrolment` says whose it is and how late.
`scoring` judges each answer, and `marks` puts the markers' word on top. The record is then
committed, once, and the `outputs` are written. `pipeline` does these steps in turn.
"""
