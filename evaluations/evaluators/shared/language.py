"""Whether prose is English. Code, file names and quotations are no evidence either way."""

import re
from collections.abc import Sequence

from evaluations.evaluators.shared.sentences import Sentence
from evaluations.text.words import COMMON_NOUNS, FOREIGN, ONLY_ENGLISH, VERBS

_KNOWN = ONLY_ENGLISH | VERBS | COMMON_NOUNS
_ENGLISH_ENDING = re.compile(r"[a-z-]{3,}(?:ed|ly|ity|ness|ful|less|ous|ency|ance|ence|ability)")
_PLAINLY_ENGLISH = 0.07  # The share of small English words. Prose has several times as many.
MOST_FOREIGN = 0.4


def foreign_share(sentences: Sequence[Sentence]) -> float:
    """Return how much of the prose, by length, is in sentences that are not English."""
    words = [word for sentence in sentences for word in sentence.words]
    # Among plain English, a line of unknown words is jargon.
    among_english = sum(word in ONLY_ENGLISH for word in words) > _PLAINLY_ENGLISH * len(words)
    verdicts = [(sentence.length, _is_foreign(sentence, among_english)) for sentence in sentences]
    told = sum(length for length, foreign in verdicts if foreign is not None)
    return sum(length for length, foreign in verdicts if foreign) / told if told else 0


def _is_foreign(sentence: Sentence, among_english: bool) -> bool | None:
    # None where it is too short to tell.
    words = [word for word in sentence.words if not word.isupper() and not word[0].isdigit()]
    english = sum(word in ONLY_ENGLISH for word in words)
    if sum(word in FOREIGN or not word.isascii() for word in words) > english:
        return True
    if len(words) < 4 or (not english and sentence.text.count(",") * 3 >= len(words)):
        return None
    return not english and not among_english and sum(map(_is_known, words)) * 4 < len(words)


def _is_known(word: str) -> bool:
    stems = (word, word.removesuffix("s"), word.removesuffix("ing"), word.removesuffix("ing") + "e")
    return any(stem in _KNOWN for stem in stems) or bool(_ENGLISH_ENDING.fullmatch(word))
