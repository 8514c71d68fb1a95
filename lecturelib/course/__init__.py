"""Problem sets: checking, releasing and grading them.

A notebook needs only the names here, and they need only NumPy and Jupyter, so that students
install no grader. The instructor's side is in the submodules, behind ``lecturelib --help``.
"""

from lecturelib.course.answers.question import Question
from lecturelib.course.answers.selfcheck import check, show
from lecturelib.course.answers.short_answer import Choice, Number

__all__ = ["Choice", "Number", "Question", "check", "show"]
