import pytest
from django.core.files.base import ContentFile
from django.test import Client

from grading.actions import accounts, roster, uploads
from grading.models import Role
from mechanisms.errors import InputError
from tests.fixtures import new_user

GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Essay 1 (4711)
    Points Possible,,,,,20.00
"One, Student",1042,00731,one,L01,17.50
"Two, Student",1043,00732,two,L02,
"""
GROUPS = "name,canvas_user_id,user_id,login_id,sections,group_name\nStudent One,1042,00731,one,L01,Red\n"


def load(instructor, text, **options):
    upload = uploads.receive(
        instructor, instructor.course, "roster", ContentFile(text.encode(), "roster.csv")
    )
    return roster.import_roster(instructor, upload, **options)


def enrolled(course):
    return list(
        course.members.filter(role=Role.STUDENT, is_active=True)
        .order_by("pk")
        .values_list("name", "section", "group")
    )


def test_a_canvas_gradebook_and_groups_file_describe_the_same_students(instructor, course):
    load(instructor, GRADEBOOK)
    load(instructor, GROUPS)
    assert enrolled(course) == [("Student One", "L01", "Red"), ("Student Two", "L02", "")]
    assert course.members.get(identifier="1042").lms_ids["sis_id"] == "00731"
    load(instructor, GROUPS, drop_absent=True)
    assert len(enrolled(course)) == 1


def test_staff_among_moodles_participants_stay_staff(instructor, ta, course):
    load(
        instructor,
        f"First name,Last name,Email address\nA,Tutor,{ta.email.upper()}\nA,Student,student@example.edu\n",
    )
    assert enrolled(course) == [("A Student", "", "")]


def test_only_the_personal_link_takes_a_listed_students_place(instructor, course):
    user = new_user()
    load(instructor, f"student,email\n007,{user.email}\n")
    with pytest.raises(InputError, match="your own link"):
        accounts.accept_invitation(user, accounts.invite_to_course(instructor, course, Role.STUDENT))
    (link,) = roster.personal_invitations(instructor, course)
    assert roster.personal_invitations(instructor, course) == [link]
    accounts.accept_invitation(user, link)
    assert user.memberships.get().identifier == "007"
    assert Client().get(link.get_absolute_url()).status_code == 404


def test_an_instructor_cannot_lock_themselves_out(instructor):
    with pytest.raises(InputError, match="another instructor"):
        roster.update_member(instructor, instructor, role=Role.TA)
