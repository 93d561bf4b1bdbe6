from evaluations.models.access import Member, Role, Token
from evaluations.models.artifacts import Artifact, Snapshot
from evaluations.models.jobs import Job
from evaluations.models.originals import Original
from evaluations.models.origins import Origin
from evaluations.models.projects import Project
from evaluations.models.runs import Label, Revision, Run
from evaluations.models.time_source import TimeSource
from evaluations.models.uploads import ReceiptLine, Upload

__all__ = [
    "Artifact",
    "Job",
    "Label",
    "Member",
    "Origin",
    "Original",
    "Project",
    "ReceiptLine",
    "Revision",
    "Role",
    "Run",
    "Snapshot",
    "TimeSource",
    "Token",
    "Upload",
]
