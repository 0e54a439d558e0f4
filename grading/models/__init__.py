from grading.models.account import ApiToken, Installation, User
from grading.models.assignment import Assignment
from grading.models.course import Course, Invitation, Member, Role
from grading.models.estimate import Estimate, UncertaintyPoint
from grading.models.event import Event
from grading.models.job import Job, JobState
from grading.models.submission import Authorship, Check, Claim, Review, Submission
from grading.models.upload import Upload, UploadKind

__all__ = [
    "ApiToken",
    "Assignment",
    "Authorship",
    "Check",
    "Claim",
    "Course",
    "Estimate",
    "Event",
    "Installation",
    "Invitation",
    "Job",
    "JobState",
    "Member",
    "Review",
    "Role",
    "Submission",
    "UncertaintyPoint",
    "Upload",
    "UploadKind",
    "User",
]
