"""From a file to its evidence. Secrets are masked first, so no later check ever sees one."""

from evaluations.errors import Refusal, quote
from evaluations.evaluators.output import code, data, plan, report
from evaluations.evaluators.output.assembly import assemble
from evaluations.evaluators.output.detection import code_within, detect
from evaluations.evaluators.output.source import Source, read_text
from evaluations.evaluators.shared import secrets
from evaluations.evidence import Examined
from evaluations.files import File
from evaluations.readers.text import detect_encoding, encoding_note
from evaluations.rubrics.critic import TYPES

_REVIEWS = {"code": code.review, "report": report.review, "plan": plan.review, "data": data.review}


def examine(file: File, type: str) -> Examined:
    if type and type not in TYPES:
        raise Refusal(f"{quote(type)} is not a type of output. Choose from {', '.join(TYPES)}.")
    scan = secrets.scan(read_text(file), file.name)
    source = Source(scan.name, scan.text)
    if type in ("", "code") and (program := code_within(source, wanted=bool(type))):
        source, type = program, "code"
    type = type or detect(source)
    evidence = assemble(source, type, _REVIEWS[type](source), scan.secrets)
    note = encoding_note(detect_encoding(file.read()))
    return Examined(evidence, {source.name: File.of(source.name, scan.text.encode(), file.modified)}, note)
