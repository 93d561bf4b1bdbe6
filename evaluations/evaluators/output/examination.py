"""From a file to its evidence. Secrets are masked first, so no later check ever sees one."""

from evaluations.core.errors import Refusal, quote
from evaluations.core.evidence import Examined
from evaluations.core.files import File
from evaluations.evaluators.output.assembly import assemble
from evaluations.evaluators.output.code import code_review
from evaluations.evaluators.output.detection import code_within, detect
from evaluations.evaluators.output.plan import plan_review
from evaluations.evaluators.output.report import report_review
from evaluations.evaluators.output.source import Source, read_text
from evaluations.evaluators.output.tables import table_review
from evaluations.evaluators.shared.secrets import scanner
from evaluations.rubrics.critic import TYPES
from evaluations.text.decoding import detect_encoding, encoding_note

_REVIEWS = {
    "code": code_review.review,
    "report": report_review.review,
    "plan": plan_review.review,
    "data": table_review.review,
}


def examine(file: File, type: str) -> Examined:
    if type and type not in TYPES:
        raise Refusal(f"{quote(type)} is not a type of output. Choose from {', '.join(TYPES)}.")
    scan = scanner.scan(read_text(file), file.name)
    source = Source(scan.name, scan.text)
    if type in ("", "code") and (program := code_within(source, wanted=bool(type))):
        source, type = program, "code"
    type = type or detect(source)
    evidence = assemble(source, type, _REVIEWS[type](source), scan.secrets)
    note = encoding_note(detect_encoding(file.read()))
    return Examined(evidence, {source.name: File.of(source.name, scan.text.encode(), file.modified)}, note)
