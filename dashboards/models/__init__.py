from dashboards.models.alerts import Alert, Channel, Delivery
from dashboards.models.people import Invitation, PathRule, Person, Repository
from dashboards.models.timeline import Note, ShiftReview
from dashboards.models.topics import Decision, Event, Occurrence, Topic, Wording

__all__ = [
    "Alert",
    "Channel",
    "Decision",
    "Delivery",
    "Event",
    "Invitation",
    "Note",
    "Occurrence",
    "PathRule",
    "Person",
    "Repository",
    "ShiftReview",
    "Topic",
    "Wording",
]
