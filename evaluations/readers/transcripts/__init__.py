"""Reads an agent's transcript into a few figures. None of its text is kept, but for the first request. No Django."""

from collections.abc import Sequence

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.transcripts import atif, claude_code, codex, summary
from evaluations.readers.transcripts.figures import Figures

_READERS = {"atif": atif.read, "claude_code": claude_code.read, "codex": codex.read, "figures": summary.read}


def read_transcript(kind: str, files: Sequence[File]) -> Figures:
    """Read one transcript, which may go on in later files."""
    figures = Figures(kind.replace("_", "-"))
    for file in files:
        limits.RESULT_BYTES.check(file.size)
        _READERS[kind](file, figures)
    if not (figures.turns or figures.request):
        raise Refusal("It looks like a transcript, but holds no request and no reply.")
    return figures
