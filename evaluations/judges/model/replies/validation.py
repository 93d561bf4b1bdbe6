"""Turns a reply into scores whose quotations all exist."""

from evaluations.core.report import Score
from evaluations.core.storable import storable
from evaluations.judges.model.config import Config
from evaluations.judges.model.errors import Malformed
from evaluations.judges.model.prompts.prompt import Prompt
from evaluations.judges.model.replies import schema
from evaluations.judges.model.replies.quotations import Sources, has_words
from evaluations.judges.model.replies.sample import Sample
from evaluations.text.phrasing import shortened

MISQUOTED = "(The model also quoted text that it was not sent, which is left out.)"
BASELESS = "The model's only reason was a quotation of text that it was not sent."


def vet(text: str, prompt: Prompt, config: Config) -> Sample:
    sources = Sources(prompt.blocks)
    answers, invented = schema.parse(text, prompt)
    named = {name.strip().casefold() for name in invented}
    vetted = {key: _score(answer, sources, config) for key, answer in answers.items()}
    if all(score.value is None for score, _ in vetted.values()):
        raise Malformed("Every score rests on a quotation that is not in the data.")
    return Sample(
        scores={key: score for key, (score, _) in vetted.items()},
        dropped={key: dropped for key, (_, dropped) in vetted.items() if dropped},
        invented=tuple(entity for entity in prompt.entities if entity.casefold() in named),
    )


def _score(answer: schema.Answer, sources: Sources, config: Config) -> tuple[Score, int]:
    reason, dropped = sources.vet(tidy(answer.reason, 2 * schema.REASON_LENGTH, config))
    quote = tidy(answer.quote or "", 2 * schema.QUOTE_LENGTH, config)
    location = sources.find(quote)
    dropped += has_words(quote) and not location
    if not (has_words(reason) or location):
        return Score(None, BASELESS), dropped
    cited = tidy(f"“{location.text}” ({location.place})", 1000, config) if location else ""
    return Score(answer.score, " ".join(filter(None, (reason, cited, MISQUOTED if dropped else "")))), dropped


def tidy(text: str, length: int, config: Config) -> str:
    printable = "".join(c for c in " ".join(storable(text).split()) if c.isprintable())
    return shortened(config.without_key(printable), length)
