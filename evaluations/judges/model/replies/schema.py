"""The shape of a reply."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError, create_model

from evaluations.judges.model.errors import Malformed
from evaluations.judges.model.prompts.criteria import guide, whole_scores
from evaluations.judges.model.prompts.prompt import ENTITIES_KEY, Prompt
from evaluations.rubrics import Rubric

# A server that enforces these stops a weak model from rambling. A longer text is clipped, not refused.
REASON_LENGTH = 400
QUOTE_LENGTH = 160


class Answer(BaseModel, strict=True):
    reason: Annotated[str, Field(pattern=r"[\p{L}\p{N}]")]
    quote: str | None = None
    score: float | None


def schema(prompt: Prompt) -> dict[str, Any]:
    """Flat and bounded. The score comes last, so that it can follow from the reason."""
    answer = {
        "reason": {"type": "string", "minLength": 20, "maxLength": REASON_LENGTH},
        "quote": {"type": "string", "maxLength": QUOTE_LENGTH},
        "score": {"anyOf": [_score(prompt.rubric), {"type": "null"}]},
    }
    # Copies, because the providers' clients rewrite a schema in place.
    fields = {c.key: object_of(deepcopy(answer)) for c in prompt.rubric.criteria_of(prompt.variant)}
    return object_of(fields | ({ENTITIES_KEY: _texts()} if prompt.entities else {}))


def parse(text: str, prompt: Prompt) -> tuple[dict[str, Answer], list[str]]:
    """Return the answers by criterion, and the entities said to be invented."""
    rubric = prompt.rubric
    step = 10 if rubric.pass_or_fail else None
    score = Annotated[float, Field(ge=guide(rubric).lowest, le=rubric.scale.highest, multiple_of=step)]
    ranged = create_model("Answer", __base__=Answer, score=(score | None, ...))
    fields: dict[str, Any] = {criterion.key: (ranged, ...) for criterion in rubric.criteria_of(prompt.variant)}
    answers = validated(text, fields | ({ENTITIES_KEY: (list[str], ...)} if prompt.entities else {}))
    invented = answers.pop(ENTITIES_KEY, [])
    if all(answer.score is None for answer in answers.values()):
        raise Malformed("No criterion has a score.")
    return answers, invented


def list_schema(key: str) -> dict[str, Any]:
    return object_of({key: _texts()})


def parse_list(text: str, key: str) -> list[str]:
    return list(validated(text, {key: (list[str], ...)})[key])


def validated(text: str, fields: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(create_model("Reply", **fields).model_validate(_json_in(text)))
    except ValidationError as error:
        faults = [_fault(e["loc"], e["type"], e["msg"]) for e in error.errors()]
        more = f" There are {len(faults) - 4:,} more faults." if len(faults) > 4 else ""
        raise Malformed(" ".join(faults[:4]) + more) from None


def _score(rubric: Rubric) -> dict[str, Any]:
    scores = whole_scores(rubric)
    return {"type": "integer", "enum": scores} if scores else {"type": "number"}


def _texts() -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string", "maxLength": 200}, "maxItems": 40}


def object_of(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _without_draft(text: str) -> str:
    """Return what follows a lone </think>. Its opening tag was in the prompt's template, and a draft may follow."""
    with suppress(ValueError, RecursionError):
        json.loads(text.strip().removeprefix("```json").strip("`"), strict=False)
        return text  # Any tag in it is a quotation.
    ends = [match.end() for match in re.finditer(r"</think>(?=[ \t]*(?:\n|\{|```|$))", text)]
    return text[ends[-1] :] if ends else text.split("</think>", 1)[-1]


def _json_in(text: str) -> Any:
    """Models with no enforced schema put a code fence or a sentence round the object."""
    text = _without_draft(text)
    start = re.search(r'\{\s*"', text)
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start.start() if start else len(text))[0]
    except (ValueError, RecursionError):
        raise Malformed("It was not one complete JSON object.") from None


def _fault(place: tuple[int | str, ...], kind: str, message: str) -> str:
    plainer = {"string_pattern_mismatch": "Give it in words", "model_type": "Input should be an object"}
    return f"{'.'.join(map(str, place))}: {plainer.get(kind, message)}."
