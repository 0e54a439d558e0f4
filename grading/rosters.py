"""What an uploaded roster would change in a course. Nothing here writes."""

from dataclasses import dataclass, field
from functools import cached_property

from gradefiles import read_roster
from grading.models import Member, Role, Upload
from mechanisms.errors import InputError

ROSTER_FIELDS = ("name", "email", "section", "group")
LMS_IDS = ("canvas_id", "sis_id", "login")


@dataclass
class RosterPlan:
    new: list[Member] = field(default_factory=list)
    changed: list[Member] = field(default_factory=list)
    absent: list[Member] = field(default_factory=list)
    unchanged: int = 0
    staff: int = 0


class RosterImport:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.file = read_roster(bytes(upload.content), columns=upload.columns)
        self.notices = self.file.notices

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self.plan, name)) for name in ("new", "changed", "absent")}

    @cached_property
    def plan(self) -> RosterPlan:
        """A row is the member with its ID or, failing that, its email or LMS id. Staff are left as they are."""
        members = list(self.upload.course.members.all())
        known = {
            key: member
            for member in members
            for key in _keys(member.identifier, member.email, member.lms_ids)
        }
        plan = RosterPlan()
        lines: dict[int, int] = {}
        for line, row in self.file.rows.to_dict("index").items():
            ids = {name: row[name] for name in LMS_IDS if row[name]}
            values = {
                name: row[name]
                for name in ROSTER_FIELDS
                if row[name] or (name == "group" and name in self.file.columns)
            }
            member = next(
                (known[key] for key in _keys(row["student"], row["email"], ids) if key in known), None
            )
            if member is None:
                plan.new.append(
                    Member(course=self.upload.course, identifier=row["student"], lms_ids=ids, **values)
                )
                continue
            if lines.setdefault(member.pk, line) != line:
                raise InputError(f"Lines {lines[member.pk]} and {line} both stand for {member}.")
            values |= {"lms_ids": member.lms_ids | ids, "is_active": True}
            if member.role != Role.STUDENT:
                plan.staff += 1
            elif all(getattr(member, name) == value for name, value in values.items()):
                plan.unchanged += 1
            else:
                member.__dict__.update(values)
                plan.changed.append(member)
        plan.absent = [
            member
            for member in members
            if member.role == Role.STUDENT and member.is_active and member.pk not in lines
        ]
        return plan


def _keys(identifier: str, email: str, lms_ids: dict[str, str]) -> list[tuple[str, str]]:
    address = email or (identifier if "@" in identifier else "")
    return [
        (kind, value)
        for kind, value in [("id", identifier), ("email", address.lower()), *lms_ids.items()]
        if value
    ]
