"""One record for a results folder: what counts after each kind of slip, and who did what."""

import copy
import os
import shutil

import pytest

from lecturelib.course.errors import CourseError
from lecturelib.course.grading import files
from lecturelib.course.grading.pipeline import grade
from lecturelib.course.grading.record import locked
from lecturelib.course.grading.request import Request
from lecturelib.course.grading.scoring.sandbox import Sandbox
from lecturelib.course.sets.handout import student_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import parse
from lecturelib.course.sets.release import snapshot
from tests.course.classroom import (
    CANVAS,
    CELLS,
    MODE,
    SPREAD,
    answered,
    cell,
    pick,
    rows,
    save,
    source,
    worksheet,
)

ANA, BO = (f"{name}_assignsubmission_file/hw1.ipynb" for name in ("Ana_1", "Bo_2"))
LATE = "Submitted for grading - 2 days late"


def spreads(table):
    return [row["spread"] for row in table]


def test_equal_files_are_two_students_work_whatever_the_zip_is_called(course):
    course.grade(source=course.zip({"ana.ipynb": answered(), "cy.ipynb": answered("WRONG")}))
    table = course.grade(source=course.zip({"bo.ipynb": answered()}))
    assert pick(table, "student", "spread") == [("ana", "2"), ("bo", "2"), ("cy", "0")]
    assert rows(course.out / "identical.csv")[0]["submissions"] == "ana + bo"


@pytest.mark.parametrize("name", ["ana.ipynb", ANA])
def test_the_last_download_counts_and_any_can_be_chosen(course, name):
    for spread in SPREAD, "WRONG", SPREAD:
        table = course.grade(source=course.zip({name: answered(spread)}))
    assert spreads(table) == ["2"]
    for choice, points in ("download 2", "0"), ("1", "2"), ("2", "0"), ("yes", "2"):
        course.decide(f"submission,grade\n{table[0]['student']},{choice}")
        assert spreads(course.grade()) == [points]
    course.decide(f"submission,grade\n{table[0]['student']},in.zip")
    assert "one of download 1, download 2, download 3" in course.grade()[0]["notes"]


def test_the_same_download_changes_nothing_under_any_name(course):
    first = course.zip({"ana.ipynb": answered("WRONG"), "bo.ipynb": answered()})
    course.grade()
    course.grade(source=course.zip({"ana.ipynb": answered()}, "late.zip"))
    log = (course.out / "record/log.jsonl").read_bytes()
    assert spreads(course.grade(source=first.rename(course.root / "copy.zip"))) == ["2", "2"]
    assert "Later work still counts for ana" in course.report.warnings[0]
    assert (course.out / "record/log.jsonl").read_bytes() == log


def test_a_folder_that_grows_does_not_undo_late_work_and_a_copy_of_it_asks(course):
    course.hand_in("ana", spread="WRONG")
    course.grade()
    course.grade(source=course.zip({"ana.ipynb": answered()}, "late.zip"))
    course.hand_in("bo")
    assert spreads(course.grade(source=course.root / "in")) == ["2", "2"]
    again = shutil.copytree(
        course.root / "in", course.root / "again", copy_function=shutil.copy
    )
    ana, bo = course.grade(source=again)
    assert "brings back work that download 2 replaced" in ana["notes"]
    assert (ana["status"], bo["status"]) == ("to decide", "to mark")


def test_an_older_download_that_is_given_later_asks(course):
    old = course.zip({ANA: answered("WRONG"), BO: answered()}, "old.zip")
    course.clock += 86400
    course.grade(source=course.zip({ANA: answered()}))
    assert "older files than download 1" in course.grade(source=old)[0]["notes"]


@pytest.mark.parametrize("roster", [None, "name\nAna Brel\nBo Cadet\n"])
@pytest.mark.parametrize("name", ["hw1.ipynb", "Homework 1 final.ipynb", "attempt.ipynb"])
def test_two_mailed_files_of_one_name_both_count(course, roster, name):
    for folder, spread in ("a", SPREAD), ("b", "WRONG"), ("a", SPREAD):
        path = save(answered(spread), course.root / folder / name)
        table = course.grade(roster, path if name == "attempt.ipynb" else path.parent)
    assert spreads(table)[-2:] == ["2", "0"]
    if roster:
        stem = name.removesuffix(".ipynb")
        course.decide(f"submission,student\n{stem},Bo Cadet\n{stem}~2,Ana Brel")
        assert spreads(course.grade(roster, path)) == ["0", "2"]


def test_a_participant_is_one_person_before_and_after_the_names_are_shown(course):
    blind = {f"Participant_{n}_assignsubmission_file/hw1.ipynb": answered() for n in (1, 2)}
    course.grade(source=course.zip(blind))
    course.mark_all(3)
    named = course.zip({ANA: answered(), BO: answered("WRONG")})
    for roster in None, worksheet((1, "Ana"), (2, "Bo")):
        assert pick(course.grade(roster, named), "total") == [("8",), ("6",)]


def test_a_second_run_is_refused_while_the_first_lasts(course):
    course.hand_in("ana")
    with locked(course.out), pytest.raises(CourseError, match="another run is writing"):
        course.grade()
    assert spreads(course.grade()) == ["2"]


@pytest.mark.parametrize("name", ["decisions.csv", "marks.csv", "grades.csv"])
def test_a_file_that_a_spreadsheet_has_locked_loses_nothing(course, monkeypatch, name):
    course.grade(source=course.zip({"ana.ipynb": answered("WRONG")}))
    course.mark_all(3)
    drafting = files.drafting

    def locking(path):
        if path == course.out / name:
            raise PermissionError(path)
        return drafting(path)

    with monkeypatch.context() as patch:
        patch.setattr(files, "drafting", locking)
        course.grade(source=course.zip({"ana.ipynb": answered()}))
    assert course.report.unwritten == [name]
    assert course.grade()[0]["total"] == "8" and not course.report.unwritten


def test_a_file_that_is_saved_during_the_run_is_taken_in_by_the_next(course, monkeypatch):
    course.hand_in("ana")
    course.grade()
    with monkeypatch.context() as patch:
        patch.setattr(
            "lecturelib.course.grading.record.Record.commit", lambda _: course.mark_all(1)
        )
        course.grade()
    assert "was saved during this run" in course.report.warnings[0]
    assert course.grade()[0]["total"] == "6"


def test_an_old_copy_of_the_marks_undoes_no_correction_and_adds_only_its_own_edits(course):
    course.hand_in("ana")
    course.hand_in("bo", proof="Another.")
    course.grade()
    path, copies = course.out / "marks.csv", []
    for mark in 3, 1:
        course.edit("marks.csv", lambda row, m=mark: row["student"] == "ana" and {"mark": m})
        copies.append(path.read_bytes())
        course.grade()
    path.write_bytes(copies[0])
    course.edit("marks.csv", lambda r: {"comment": "Why?"} | {"mark": r["mark"] or 2})
    assert pick(course.grade(), "a-proof") == [("1",), ("2",)]
    assert "Why?" in course.feedback("ana")
    history = pick(rows(course.out / "history.csv"), "what", "student", "value", "from")
    assert [row[2:] for row in history if row[:2] == ("mark", "ana")] == [
        *[("3 out of 4", "marks.csv"), ("1 out of 4", "marks.csv")]
    ]


def test_an_old_copy_of_the_decisions_undoes_none(course):
    course.zip({ANA: answered(), BO: answered()})
    course.grade(worksheet((1, "Ana", "Draft"), (2, "Bo", "Draft")))
    course.edit("decisions.csv", lambda row: row["submission"] == "Ana_1" and {"grade": "no"})
    stale = (course.out / "decisions.csv").read_bytes()
    course.grade()
    course.edit("decisions.csv", lambda row: {"grade": "yes"})
    course.grade()
    (course.out / "decisions.csv").write_bytes(stale)
    assert pick(course.grade(), "status") == [("to mark",)] * 2


@pytest.mark.parametrize(("name", "saved"), [("202700001234", "2.027E+11"), ("李伟", "??")])
def test_a_row_keeps_its_owner_when_a_spreadsheet_spoils_the_name(course, name, saved):
    course.hand_in(name)
    course.hand_in("202700001235", proof="Another.")
    course.grade()
    spoilt = {"student": saved, "mark": 3, "remarks": "Mine."}
    course.edit("marks.csv", lambda row: spoilt if row["student"] == name else {"remarks": ""})
    assert dict(pick(course.grade(), "student", "total")) == {name: "8", "202700001235": ""}
    assert (name, "Mine.") in pick(rows(course.out / "marks.csv"), "student", "remarks")


def test_a_copied_row_is_for_the_student_whom_it_names(course):
    course.hand_in("ana")
    course.hand_in("bo", proof="Another.")
    course.grade()
    for name, totals in ("eda", [("",), ("",)]), ("bo", [("",), ("6",)]):
        cells = {"student": name, "mark": 1}
        course.edit("marks.csv", lambda row, c=cells: row["student"] == "ana" and c)
        assert pick(course.grade(), "total") == totals
        assert "there is no submission “eda”" in course.report.warnings[0]


@pytest.mark.parametrize("name", ["Ana", "Ana_1", "Participant 1"])
def test_a_waiver_is_for_one_version_under_any_name(course, name):
    course.grade(worksheet((1, "Ana", LATE)), course.zip({ANA: answered()}), penalty="1")
    course.mark_all(4)
    course.decide(f"submission,days late\n{name},0")
    assert course.grade()[0]["total"] == "9"
    later = worksheet((1, "Ana", LATE.replace("2", "3")))
    assert course.grade(later, course.zip({ANA: answered("WRONG")}))[0]["total"] == "6"
    assert "no longer holds" in str(course.report.warnings)
    course.decide(f"submission,days late\n{name},0")  # an old copy
    assert course.grade()[0]["total"] == "6" and "no longer holds" in str(
        course.report.warnings
    )
    course.edit("decisions.csv", lambda row: {"days late": 0})
    assert course.grade()[0]["total"] == "7"


def test_lateness_is_not_read_from_a_worksheet_for_other_work(course):
    def dated(status, day):
        return (
            worksheet((1, "Ana", status)).replace(
                'comments"\n', 'comments","Last modified (submission)"\n'
            )[:-1]
            + f",{day} May\n"
        )

    course.grade(dated("Submitted", 1), course.zip({ANA: answered()}), penalty="1")
    course.mark_all(4)
    assert "download it again" in course.grade(dated(LATE, 3))[0]["notes"]
    assert course.grade(source=course.zip({ANA: answered("WRONG")}))[0]["total"] == "6"
    assert "fresh worksheet" in course.grade(source=course.zip({ANA: answered()}))[0]["notes"]
    assert course.grade(dated(LATE, 4))[0]["total"] == "8"


def test_a_mark_and_a_comment_stand_while_their_answer_and_its_helpers_do(course):
    def total(helper, mode):
        course.hand_in("ana", spread=f"{SPREAD} + off  # WRONG", before=[helper], mode=mode)
        return course.grade()[0]["total"]

    total("off = 1", MODE)
    course.write(
        "out/marks.csv", "exercise,student,mark,comment\n1,ana,1,\n2,ana,3,\n3,ana,,Neat."
    )
    assert course.grade()[0]["total"] == "7"
    assert total("off = 1", f"{MODE}  # tidied") == "7"
    assert total("off = 2", MODE) == "" and "Neat." in course.feedback("ana")


def edited(*pairs, name="hw1"):
    cells = CELLS
    for old, new in pairs:
        assert any(old in text for _, text in cells)
        cells = [(kind, text.replace(old, new)) for kind, text in cells]
    return parse(source(cells), name)


def handed_out(course, problems):
    """Release a set, and return its handout with an answer to each exercise."""
    key = answer_key(problems)
    notebook, content = student_version(problems, key), snapshot(problems, key)
    stamp = str(notebook).partition("<!-- release ")[2][:12]
    course.write(f"released/{problems.name}.{stamp}.{len(content)}.ipynb", content.decode())
    for name, text in {"spread": SPREAD, "mode": MODE, "a-proof": "So."}.items():
        cell(notebook, f"{name}-answer").source = text
    return copy.deepcopy(notebook)


KEY = "x.mean()) ** 2)", "x.mean()) ** 4)"
TASK = "Return the variance MLE.", "Return another."


@pytest.mark.parametrize("choice", ["either", "regrade"])
def test_points_lost_by_hand_under_a_wrong_key_are_put_to_the_marker_again(course, choice):
    course.hand_in("ana", spread="WRONG")
    course.write("out/marks.csv", "exercise,student,mark\n1,ana,0\n2,ana,0")
    assert course.grade()[0]["total"] == "3"
    course.problems = edited(KEY, ("Both signs", "Either sign"))
    assert pick(course.grade(edited={"1": choice}), "spread", "a-proof") == [("", "")]
    assert "--edited 2=rescale" in str(course.report.warnings)
    assert pick(course.grade(edited={"2": "rescale"}), "spread", "a-proof") == [("", "0")]


def test_only_the_student_who_hands_in_the_set_that_this_one_copies_waits(course):
    first = handed_out(course, course.problems)
    course.problems = edited(KEY, TASK, name="hw2")
    second = handed_out(course, course.problems)
    course.zip({"ana.ipynb": first, "bo.ipynb": second, "cy.ipynb": second})
    table = course.grade(folders=[course.root / "released"])
    assert spreads(table) == ["", "2", "2"] and "the handout of hw1" in table[0]["notes"]


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_folder_belongs_to_one_set_and_a_refusal_claims_nothing(course, is_recorded):
    hw1, hw2 = course.problems, edited(KEY, TASK, name="hw2")
    first, second = (
        course.zip(
            dict.fromkeys(["ana.ipynb", "bo.ipynb"], handed_out(course, p)), f"{p.name}.zip"
        )
        for p in (hw1, hw2)
    )
    folders = [course.root / "released"] * is_recorded
    course.problems = hw2
    with (
        pytest.raises(CourseError, match="not for this set")
        if is_recorded
        else locked(course.root)
    ):
        course.grade(source=first, folders=folders)
    course.problems = hw1
    before = course.grade(source=first, folders=folders)
    assert spreads(before) == ["2", "2"]
    course.problems = hw2
    with pytest.raises(CourseError, match="grades of another set, hw1"):
        course.grade(source=second, folders=folders)
    course.problems = hw1
    assert course.grade(source=first) == before


def test_a_corrected_copy_under_another_name_is_the_same_set(course):
    course.zip({"ana.ipynb": handed_out(course, course.problems)})
    course.grade(folders=[course.root / "released"])
    course.problems = edited(("Spread (2", "Spread (5"), name="hw1-corrected")
    assert course.grade()[0]["status"] == "to decide"
    assert spreads(course.grade(edited={"1": "rescale"})) == ["5"]


@pytest.mark.parametrize("edit", [KEY, ("987656.0", "987658.0")])
def test_a_release_that_nobody_got_holds_nobody_up(course, edit):
    handed_out(course, course.problems)
    course.problems = edited(edit)
    course.zip({"ana.ipynb": handed_out(course, course.problems)})
    assert spreads(course.grade(folders=[course.root / "released"])) == ["2"]


def test_the_record_alone_gives_every_output_again_and_nothing_is_hidden(course):
    course.grade(
        worksheet((1, "Ana", LATE), (2, "Bo", "Draft")),
        course.zip({ANA: answered(), BO: answered()}),
        "1",
    )
    course.mark_all(3)
    course.decide("submission,grade\nBo_2,yes")
    before = course.grade()
    assert pick(before, "total") == [("7",), ("8",)] and not [*course.out.rglob(".*")]
    outputs = {p.name for p in course.out.iterdir()}
    marks = (course.out / "marks.csv").read_bytes()
    shutil.copytree(course.out / "record", course.root / "copy/record")
    course.out = course.root / "copy"
    assert course.grade() == before and {p.name for p in course.out.iterdir()} == outputs
    course.out = course.root / "without a record"
    course.write("without a record/marks.csv", marks.decode())
    assert pick(course.grade(), "a-proof") == [("3",), ("3",)]


def test_a_damaged_or_newer_record_is_refused_and_left_alone(course):
    course.hand_in("ana")
    course.grade()
    log = course.out / "record/log.jsonl"
    text = log.read_text()
    for changed, message in (
        (text[:-20], "damaged"),
        (text.replace('"number": 3', '"number": 4'), "newer"),
    ):
        log.write_text(changed)
        with pytest.raises(CourseError, match=message):
            course.grade()
        assert log.read_text() == changed


def test_changed_totals_tell_namesakes_apart(course):
    names = [f"Sam_{n}_assignsubmission_file/hw1.ipynb" for n in (1, 2)]
    course.grade(
        worksheet((1, "Sam"), (2, "Sam")), course.zip(dict.fromkeys(names, answered()))
    )
    course.mark_all(4)
    course.grade()
    course.grade(source=course.zip({names[1]: answered("WRONG")}))
    assert course.report.changes == ["Sam (Participant 2): 9 → 7"]


@pytest.mark.parametrize(
    ("name", "column", "value"), [("marks.csv", "mark", 0), ("decisions.csv", "days late", 3)]
)
def test_a_cell_that_is_put_back_or_a_row_that_is_deleted_is_reported(
    course, name, column, value
):
    course.hand_in("ana")
    course.decide("submission,days late\nana,0")
    course.grade(penalty="1")
    course.mark_all(3)
    course.grade()
    opened = (course.out / name).read_bytes()
    course.edit(name, lambda row: {column: value})
    total = course.grade()[0]["total"]
    assert total != "8" and not course.report.warnings
    for content in opened, opened.partition(b"\n")[0]:
        (course.out / name).write_bytes(content)
        assert course.grade()[0]["total"] == total
        assert "undoes nothing for ana" in course.report.warnings[0]


def test_a_row_that_is_given_another_name_moves(course):
    course.hand_in("ana")
    course.hand_in("bo", proof="Another.")
    course.decide("submission,days late\nbo,2")
    course.write("out/marks.csv", "exercise,student,mark\n1,bo,1\n2,ana,4\n2,bo,4")
    assert pick(course.grade(penalty="1/day"), "total") == [("9",), ("6",)]
    course.edit("decisions.csv", lambda row: {"submission": "ana"})
    course.edit("marks.csv", lambda row: row["exercise"] == "spread" and {"student": "ana"})
    assert pick(course.grade(), "total") == [("6",), ("9",)] and not course.report.warnings


def test_a_row_added_to_an_old_copy_does_not_mark_work_that_came_since(course):
    course.grade("name\nAna Brel\n", course.zip({"Ana Brel.ipynb": answered("WRONG")}))
    opened = (course.out / "marks.csv").read_text(encoding="utf-8")
    course.grade(source=course.zip({"Ana Brel.ipynb": answered()}))
    course.write("out/marks.csv", f"{opened}1,Brel Ana,,,1\n1,Ana Brel,,,1")
    assert spreads(course.grade()) == [""]
    course.edit("marks.csv", lambda row: row["exercise"] == "spread" and {"mark": 2})
    assert spreads(course.grade()) == ["2"]


def test_an_older_worksheet_that_was_never_given_is_refused(course):
    def graded_on(date):
        return worksheet((1, "Ana")).replace(",-,", f',"{date}",')

    course.grade(graded_on("Monday, 4 January 2027, 1:15 PM"), course.zip({ANA: answered()}))
    for date in "-", "Monday, 4 January 2027, 9:15 AM", "lundi 4 janvier 2027, 13:14":
        with pytest.raises(CourseError, match="has earlier times"):
            course.grade(graded_on(date))
    course.grade(graded_on("Monday, 1 February 2027, 9:15 AM"))


def test_older_work_asks_in_a_folder_too_and_by_canvass_numbers(course):
    course.grade(
        source=course.zip({"ana.ipynb": answered(), "bo_LATE_2_9050_hw.ipynb": answered()})
    )
    course.hand_in("ana", spread="WRONG")
    course.hand_in("bo_LATE_2_9001_hw", spread="WRONG")
    os.utime(course.root / "in/ana.ipynb", (0, course.clock - 86400))
    os.utime(course.root / "in/bo_LATE_2_9001_hw.ipynb", (0, course.clock + 86400))
    assert all("older files" in row["notes"] for row in course.grade(source=course.root / "in"))


def test_no_under_one_members_name_does_not_drop_the_team(course):
    course.hand_in("Red")
    course.decide("submission,grade\nBo,no")
    table = course.grade("name,team\nAna,Red\nBo,Red\n")
    assert pick(table, "status") == [("to decide",)] * 2


def test_a_file_under_a_name_that_was_found_wrong_replaces_nothing(course):
    course.grade("id\ns1\ns2\n", course.zip({"s1.ipynb": answered("WRONG")}))
    course.decide("submission,student\ns1,s2")
    table = course.grade(source=course.zip({"s1.ipynb": answered()}))
    assert pick(table, "id", "submission", "spread")[1:] == [
        ("s2", "s1", "0"),
        ("", "s1~2", "2"),
    ]


def test_new_work_is_not_on_time_because_the_days_for_the_old_have_lapsed(course):
    course.grade(source=course.zip({"ana.ipynb": answered("WRONG")}), penalty="1")
    course.decide("submission,days late\nana,2")
    assert "How late" in course.grade(source=course.zip({"ana.ipynb": answered()}))[0]["notes"]


def test_a_fresh_export_that_equals_an_earlier_one_is_asked_about(course):
    late = worksheet((1, "Ana", LATE))
    course.grade(late, course.zip({ANA: answered()}), "1")
    course.mark_all(4)
    assert course.grade(worksheet((1, "Ana")))[0]["total"] == "9"  # an extension, by mistake
    with pytest.raises(CourseError, match="equals an earlier roster"):
        course.grade(late)
    assert course.grade(late, is_latest_roster=True)[0]["total"] == "8"


def test_an_old_export_does_not_hide_a_teachers_grade(course):
    course.zip({"lastann_11_9001_hw.ipynb": answered()})
    old = course.write("first.csv", CANVAS)
    course.grade(CANVAS)
    course.mark_all(4)
    course.grade(CANVAS.replace("Group A,,60", "Group A,7,60"))
    with locked(course.out) as record:
        summary = grade(record, Request(course.problems, course.root / "in.zip", Sandbox, old))
    assert summary.ready == 0 and "a teacher gave 7" in str(summary.warnings)


def test_decisions_hold_for_work_on_paper_and_a_teammate_is_asked_about(course):
    course.hand_in("ana")
    course.write("out/marks.csv", "exercise,student,mark\n1,bo,2\n2,bo,2\n3,bo,2")
    course.decide("submission,days late\nbo,2")
    ana, bo = course.grade("name,team\nana,red\nbo,red\n", penalty="1/day")
    assert bo["total"] == "4" and "Is this the team's?" in ana["notes"]
    course.edit("decisions.csv", lambda row: row["submission"] == "bo" and {"grade": "no"})
    assert pick(course.grade(), "total", "status")[1] == ("", "missing")
