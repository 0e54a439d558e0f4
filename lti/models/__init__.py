from lti.models.course import Context, Enrolment, Link
from lti.models.delivery import Column, ColumnState, Delivery, DeliveryState
from lti.models.launch import Login, Visit
from lti.models.registration import Deployment, Family, Registration, RegistrationInvitation, ToolKey

__all__ = [
    "Column",
    "ColumnState",
    "Context",
    "Delivery",
    "DeliveryState",
    "Deployment",
    "Enrolment",
    "Family",
    "Link",
    "Login",
    "Registration",
    "RegistrationInvitation",
    "ToolKey",
    "Visit",
]
