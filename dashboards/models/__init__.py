from dashboards.models.people import PathRule, Person, Repository
from dashboards.models.timeline import Note, ShiftReview
from dashboards.models.topics import Decision, Event, Occurrence, Topic, Wording

__all__ = [
    "Decision",
    "Event",
    "Note",
    "Occurrence",
    "PathRule",
    "Person",
    "Repository",
    "ShiftReview",
    "Topic",
    "Wording",
]
