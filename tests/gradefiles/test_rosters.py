import pytest

from gradefiles import GradeColumn, canvas_gradebook, moodle_gradebook, read_roster
from mechanisms.errors import InputError

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (47),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,20.00,(read only)
"Rao, Mira",51,0081,mrao,L01 and T03,17.50,80
"Berg, Ola",52,0082,oberg,L01,EX,
"Kim, Jo",53,0083,jkim,L02,,
"Student, Test",9,,f3a9,L01,,
"""
MOODLE = """First name,Last name,ID number,Email address,Groups
Mira,Rao,0081,mira@example.edu,"Red, T03"
Ola,Berg,,ola@example.edu,Blue
"""


def students(text, **options):
    """Each student's cells that are filled."""
    rows = read_roster(text.encode(), **options).rows.astype(object).fillna("").to_dict("records")
    return [{name: cell for name, cell in row.items() if cell != ""} for row in rows]


def test_a_plain_roster_needs_only_its_students():
    assert students("Spring class\n\nstudent\n007\nNA\n007\n") == [{"student": "007"}, {"student": "NA"}]
    assert students("Student;Name;E-mail;Team;Section;Quality\ns1;Mira;m@example.edu;Red;L01;0,5") == [
        {
            "student": "s1",
            "name": "Mira",
            "email": "m@example.edu",
            "group": "Red",
            "section": "L01",
            "quality": 0.5,
        }
    ]


def test_a_canvas_gradebook_gives_its_students_and_nobody_else():
    mira, *others = students(CANVAS)
    assert mira == {
        "student": "51",
        "name": "Mira Rao",
        "section": "L01 and T03",
        "canvas_id": "51",
        "sis_id": "0081",
        "login": "mrao",
    }
    assert [other["name"] for other in others] == ["Ola Berg", "Jo Kim"]


def test_a_canvas_gradebook_may_split_the_names():
    text = (
        "LastName,FirstName,ID,SIS Login ID,Section,E (4)\n    Points Possible,,,,,5\nRao,Mira,51,mrao,L01,"
    )
    assert [(row["student"], row["name"]) for row in students(text)] == [("51", "Mira Rao")]


def test_canvas_groups_use_the_same_identifier_as_its_gradebook():
    text = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    text += '"Rao, Mira",51,0081,mrao,L01 and T03,Red,5,'
    assert students(text) == [students(CANVAS)[0] | {"group": "Red"}]


def test_moodle_participants_go_by_email_with_a_warning_about_staff():
    roster = read_roster(MOODLE.encode())
    assert (roster.source, "staff" in roster.notices[0]) == ("Moodle participants", True)
    assert roster.rows[["student", "name", "sis_id"]].to_numpy().tolist() == [
        ["mira@example.edu", "Mira Rao", "0081"],
        ["ola@example.edu", "Ola Berg", ""],
    ]


def test_any_table_is_read_by_mapping_and_a_chosen_identifier_keeps_its_other_meaning():
    assert students("Nr,Wer\n1,Mira", columns={"student": "Nr", "name": "Wer"}) == [
        {"student": "1", "name": "Mira"}
    ]
    mira = students(CANVAS, columns={"student": "SIS User ID"})[0]
    assert (mira["student"], mira["sis_id"], mira["canvas_id"]) == ("0081", "0081", "51")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,group\na,Red\na,Blue", "line 3, the student 'a' is listed again, with a different group"),
        ("student,name\n,Mira", "line 2, the student has no"),
        ("student,quality\na,high", "line 2, the quality 'high' is not a number"),
        ("student,quality\na,1\nTotal,1", "line 3, 'Total' looks like a summary"),
        ("student\n", "no students"),
        ("a\nb\n", "'student' column is missing"),
    ],
)
def test_a_faulty_roster_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        students(text)


def test_the_canvas_export_has_the_importers_layout_and_clears_no_ungraded_student():
    columns = [
        GradeColumn("Essay", 20, {"51": 17.456, "53": float("nan")}, excused={"52"}, canvas_id="47"),
        GradeColumn("Final Grade (2)", 100, {"51": 0}),
    ]
    assert canvas_gradebook(read_roster(CANVAS.encode()).rows, columns).splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Essay (47),Final grade [2]",
        "    Points Possible,,,,,20.00,100.00",
        "Mira Rao,51,0081,mrao,L01 and T03,17.46,0.00",
        "Ola Berg,52,0082,oberg,L01,EX,",
    ]


def test_an_identifier_from_elsewhere_is_never_offered_as_a_canvas_id():
    text = canvas_gradebook(read_roster(b"student\n51").rows, [GradeColumn("Essay", 20, {"51": 5})])
    assert text.splitlines()[2] == "51,,,51,,5.00"


def test_the_moodle_export_has_one_identity_that_everybody_has():
    rows = read_roster(MOODLE.encode()).rows
    columns = [GradeColumn("Essay", 20, dict.fromkeys(rows["student"], 0)), GradeColumn("Reviewing", 100, {})]
    assert moodle_gradebook(rows, columns).splitlines() == [
        "Email address,Full name,Essay,Reviewing",
        "mira@example.edu,Mira Rao,0.00,-",
        "ola@example.edu,Ola Berg,0.00,-",
    ]
    with pytest.raises(InputError, match="Email address is missing for 's2'"):
        rows = read_roster(b"student,email\ns1,a@example.edu\ns2,").rows
        moodle_gradebook(rows, [GradeColumn("Essay", 20, {"s1": 1, "s2": 2})])
