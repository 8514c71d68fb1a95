import pytest

from lecturelib.course.grading.scoring import machine
from tests.course.classroom import Course


@pytest.fixture
def course(tmp_path, monkeypatch):
    course = Course(tmp_path)
    monkeypatch.setattr(machine, "execute", course.execute)
    return course
