import pytest

from gradefiles import MissingColumnsError, read_reviews, read_staff
from mechanisms.errors import InputError

SCALE = (0, 10)


def reviews(*lines, header="grader,author,score", scale=SCALE, **options):
    return read_reviews("\n".join([header, *lines]).encode(), scale, **options)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("y,a,11", "line 4: the score 11 is off the scale of 0 to 10"),
        ("y,a,7/10", "line 4, the score '7/10' is not a number"),
        ("y,a,nan", "line 4, the score 'nan' is not a number"),
        ("y,a,1_0", "line 4, the score '1_0' is not a number"),
        ("x,a,6", "line 4: two different scores.*on line 2"),
        ("y,1.23457E+11,6", "line 4, the author .* a spreadsheet has rounded"),
        (f"{'y' * 201},a,6", "line 4, the grader is longer than 200"),
    ],
)
def test_a_fault_is_named_with_its_line(line, message):
    with pytest.raises(InputError, match=message):
        reviews("x,a,5", "", line)


def test_unknown_headers_are_offered_for_mapping():
    table = {"header": "Von;An;Score;Notiz"}
    with pytest.raises(MissingColumnsError, match="'grader' column is missing") as caught:
        reviews("x;a;5;gut", **table)
    assert caught.value.headers == ("Von", "An", "Score", "Notiz")
    assert (caught.value.missing, caught.value.found) == (("grader", "author"), {"score": "Score"})

    parsed = reviews("x;a;5;gut", **table, columns={"grader": "von", "author": "An"}, assignment="Essay")
    assert parsed.rows.to_numpy().tolist() == [["Essay", "x", "a", 5]]
    assert parsed.columns == {"grader": "Von", "author": "An", "score": "Score"}
    assert parsed.notices == ("Columns that were not used: 'Notiz'.",)


@pytest.mark.parametrize("header", ["grader,author,grade,points", "grader,author,score,Score"])
def test_two_columns_that_could_be_the_score_are_not_guessed_between(header):
    with pytest.raises(MissingColumnsError, match="More than one column could be the score"):
        reviews("x,a,5,6", header=header)


def test_a_mapping_can_say_that_there_is_no_such_column():
    parsed = reviews("x,a,5,why?", header="grader,author,score,question,", columns={"criterion": ""})
    assert "criterion" not in parsed.rows


def test_each_assignment_is_held_to_its_own_scale():
    table = {"header": "assignment,grader,author,score", "scale": {"p": (-5, 5), "q": (0, 50)}.get}
    assert list(reviews("p,x,a,−4", "q,x,a,40", **table).classroom.review_score) == [-4, 40]
    with pytest.raises(InputError, match="line 2"):
        reviews("p,x,a,40", **table)


@pytest.mark.parametrize(
    ("cells", "top", "scores"),
    [
        (["1,250"], 10, [1.25]),
        (["1,250", "3.5"], 2000, [1250, 3.5]),
        (["1.250", "1.000,5", "1 200"], 2000, [1250, 1000.5, 1200]),
        (["1,250", "3,5"], 2000, [1.25, 3.5]),
    ],
)
def test_thousands_are_told_from_decimals_by_the_scale_and_the_other_cells(cells, top, scores):
    parsed = reviews(*(f'g{n},a,"{cell}"' for n, cell in enumerate(cells)), scale=(0, top))
    assert parsed.rows["score"].tolist() == scores


def test_thousands_that_nothing_settles_are_refused():
    with pytest.raises(InputError, match=r"could mean 1\.25 or 1250"):
        reviews('x,a,"1,250"', scale=(0, 2000))


def test_ids_that_look_alike_stay_apart_with_a_notice():
    parsed = reviews("x,007,5", "x,7,6")
    assert list(parsed.classroom.authors) == ["007", "7"]
    assert "'007' and '7' are taken to be different" in parsed.notices[0]


def test_a_column_of_ids_written_as_floats_still_finds_its_self_reviews():
    assert "1 self-review" in reviews("1.0,1,5", "2.0,1,6", ",2,").notices[0]


def test_staff_grades_join_the_only_assignment_whichever_file_names_it():
    named = reviews("Essay,x,a,5", header="assignment,grader,author,score")
    for data, peers in ((b"student,grade\na,6", named), (b"task,author,score\nEssay,a,6", reviews("x,a,5"))):
        room = read_staff(data, SCALE, reviews=peers).classroom
        assert (list(room.assignments), list(room.staff_means()), room.notices) == (["Essay"], [6], ())


def test_staff_grades_must_name_the_assignment_when_there_are_several():
    peers = reviews("p,x,a,5", "q,x,a,5", header="assignment,grader,author,score")
    with pytest.raises(MissingColumnsError, match="'assignment' column is missing"):
        read_staff(b"author,score\na,6", SCALE, reviews=peers)


def test_peer_reviews_are_not_taken_for_staff_grades():
    with pytest.raises(InputError, match="look like peer reviews"):
        read_staff(b"grader,author,score\na,b,5\nb,c,5\nc,a,5", SCALE)
    numbered_tutors = "\n".join(["staff,author,score", *(f"{n % 3},{n},5" for n in range(9))])
    assert len(read_staff(numbered_tutors.encode(), SCALE).rows) == 9


UBC_HEADER = "State,Assessor,Assessee,Total Score (10.0),Style (4.0),Depth (6.0),Style comment"
UBC = [
    ("1,2", 'completed,Bo,Al,7.5,3.5,4,"fine, really"'),
    ("2,1", "assigned,Al,Bo,,,,"),
    ("3,1", "completed,Al,Cy,4,4,,"),
    ("3,2", "completed,Bo,Cy,0,0,0,"),
    ("3,9", "completed,User Not Found,Cy,9,4,5,"),
]


def test_the_ubc_export_is_read_by_name():
    parsed = reviews(*(line for _, line in UBC), header=UBC_HEADER)
    room = parsed.classroom
    assert (list(room.authors), list(room.review_score)) == (["Al", "Bo", "Cy"], [7.5, 0])
    assert (room.criteria, room.review_criteria[0].tolist()) == ((("Depth", "Style"),), [4, 3.5])
    for notice in (
        "Canvas did not find",
        "1 review gave 0",
        "without a score for every criterion",
        "1 blank",
    ):
        assert notice in " ".join(parsed.notices)


def test_the_ubc_export_is_read_by_id_where_it_has_them():
    room = reviews(*map(",".join, UBC), header=f"user_id,assessor_id,{UBC_HEADER}").classroom
    assert (list(room.authors), list(room.graders)) == (["1", "2", "3"], ["2", "9"])
    assert list(room.review_score) == [7.5, 0, 9]


def test_ubc_totals_win_when_a_criterion_does_not_count_towards_them():
    parsed = reviews("completed,Bo,Al,4,3,4,", header=UBC_HEADER, scale=(0, 20))
    assert list(parsed.classroom.review_score) == [4]
    assert "out of 10, but the scale is 0 to 20" in parsed.notices[0]
