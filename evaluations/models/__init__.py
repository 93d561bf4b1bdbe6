from evaluations.models.access import Member, Origin, Role, Token
from evaluations.models.artifacts import Artifact, FileChange, Snapshot
from evaluations.models.common import TimeSource
from evaluations.models.jobs import Job
from evaluations.models.originals import Original
from evaluations.models.projects import JoinedCase, Project, RubricVersion
from evaluations.models.runs import Label, Revision, Run
from evaluations.models.uploads import ReceiptLine, Upload

__all__ = [
    "Artifact",
    "FileChange",
    "Job",
    "JoinedCase",
    "Label",
    "Member",
    "Origin",
    "Original",
    "Project",
    "ReceiptLine",
    "Revision",
    "Role",
    "RubricVersion",
    "Run",
    "Snapshot",
    "TimeSource",
    "Token",
    "Upload",
]
