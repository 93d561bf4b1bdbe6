"""Sends a finished session's figures, and none of its text but the first request. Nobody waits for it, so it logs."""

import logging
import sys
import tempfile
from pathlib import Path

from platformdirs import user_log_path

from evalsite.client import Client
from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.results.kinds import TRANSCRIPTS, kind_of

logger = logging.getLogger(__name__)


def log_path() -> Path:
    return user_log_path("evalsite", appauthor=False) / "hook.log"


def send(url: str, transcript: Path) -> str:
    """Return the address of the receipt."""
    from evaluations.ingest.discovery.other_tools.masking import Masker
    from evaluations.readers.transcripts import read_transcript, summary

    file = File.at(transcript)
    if (kind := kind_of(file, named=True)) not in TRANSCRIPTS:
        raise Refusal("It is missing, or is no transcript that Evalsite can read.")
    figures = read_transcript(kind, [file])
    figures.request = Masker().text(figures.request)
    for problem in figures.problems:
        logger.warning("%s: %s", transcript, problem)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "session-figures.json")
        path.write_bytes(summary.write(figures))
        receipt = Client(url, retries=2).upload(path)
    if receipt["problems"]:
        raise Refusal(receipt["problems"][0]["message"])
    return str(receipt["url"])


def main(url: str, transcript: str) -> None:
    log_path().parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(filename=log_path(), encoding="utf-8", format="%(asctime)s %(message)s")
    logger.setLevel(logging.INFO)
    try:
        logger.info("Sent %s: %s", transcript, send(url, Path(transcript)))
    except Exception as error:
        logger.error("Not sent, %s: %s", transcript, error, exc_info=not isinstance(error, Refusal))


if __name__ == "__main__":
    main(*sys.argv[1:])
