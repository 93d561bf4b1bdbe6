from evaluations.core.files import File
from evaluations.evaluators.output import examine
from evaluations.judges.rules import judge


def evidence(text, name="Pasted text", type=""):
    return examine(File.of(name, text.encode()), type).evidence


def weaknesses(text, name="Pasted text", type=""):
    return evidence(text, name, type).details["weaknesses"]


def scores(text, name="Pasted text", type=""):
    return {key: score.value for key, score in judge(evidence(text, name, type)).scores.items()}
