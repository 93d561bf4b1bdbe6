from dashboards.models.alerts import Alert, Channel, Delivery
from dashboards.models.derived import Likeness, SeriesCount, Stamp, StoredShift, TopicCount
from dashboards.models.people import Invitation, PathRule, Person, Repository
from dashboards.models.timeline import Baseline, Note, ShiftReview
from dashboards.models.topics import Decision, Event, Occurrence, Topic, Wording

__all__ = [
    "Alert",
    "Baseline",
    "Channel",
    "Decision",
    "Delivery",
    "Event",
    "Invitation",
    "Likeness",
    "Note",
    "Occurrence",
    "PathRule",
    "Person",
    "Repository",
    "SeriesCount",
    "ShiftReview",
    "Stamp",
    "StoredShift",
    "Topic",
    "TopicCount",
    "Wording",
]
