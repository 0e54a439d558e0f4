from grading.models.account import ApiToken, Installation, User
from grading.models.assignment import Assignment, Extension, Phase, Rubric, WorkFormat
from grading.models.course import Conflict, Course, Department, Invitation, Member, Role
from grading.models.estimate import Estimate, ReviewerScore, UncertaintyPoint
from grading.models.event import Event
from grading.models.grade import Appeal, Grade, GradeKind, GradeStatus, Override
from grading.models.job import Job, JobState
from grading.models.message import Message
from grading.models.planning import Budget, Plan, Share
from grading.models.review import Check, Claim, Rating, Review, ReviewState
from grading.models.submission import Attachment, Authorship, Submission
from grading.models.upload import Upload, UploadKind

__all__ = [
    "ApiToken",
    "Appeal",
    "Assignment",
    "Attachment",
    "Authorship",
    "Budget",
    "Check",
    "Claim",
    "Conflict",
    "Course",
    "Department",
    "Estimate",
    "Event",
    "Extension",
    "Grade",
    "GradeKind",
    "GradeStatus",
    "Installation",
    "Invitation",
    "Job",
    "JobState",
    "Member",
    "Message",
    "Override",
    "Phase",
    "Plan",
    "Rating",
    "Review",
    "ReviewState",
    "ReviewerScore",
    "Role",
    "Rubric",
    "Share",
    "Submission",
    "UncertaintyPoint",
    "Upload",
    "UploadKind",
    "User",
    "WorkFormat",
]
