"""Whether prose is English. Code, file names and quotations are no evidence either way."""

import re
from collections.abc import Sequence

from evaluations.evaluators.skill.sentences import Sentence
from evaluations.evaluators.skill.words import COMMON_NOUNS, ONLY_ENGLISH, VERBS

_KNOWN = ONLY_ENGLISH | VERBS | COMMON_NOUNS
_ENGLISH_ENDING = re.compile(r"[a-z-]{3,}(?:ed|ly|ity|ness|ful|less|ous|ency|ance|ence|ability)")
# Small words of the commonest languages in Latin letters, which give away a sentence full of English terms.
_FOREIGN = frozenset(
    """
    aan al antes auf aus avant avec bei bir bu che cada como con dan dann dans das de del dem den der des di die du ein
    eine einen el en es et het ile ist jika la las le les los mit nach nicht nie niet nunca oder os para pas por pour que
    se si sie sur um un una und une untuk uma van ve veya von vor wenn y yang zu
    """.split()  # noqa: SIM905
)
MOST_FOREIGN = 0.4


def foreign_share(sentences: Sequence[Sentence]) -> float:
    """How much of the prose, by length, is in sentences that are not English."""
    verdicts = [(sentence.length, _is_foreign(sentence)) for sentence in sentences]
    told = sum(length for length, foreign in verdicts if foreign is not None)
    return sum(length for length, foreign in verdicts if foreign) / told if told else 0


def _is_foreign(sentence: Sentence) -> bool | None:
    """None where it is too short to tell."""
    words = [word for word in sentence.words if not word.isupper() and not word[0].isdigit()]
    english = sum(word in ONLY_ENGLISH for word in words)
    if sum(word in _FOREIGN or not word.isascii() for word in words) > english:
        return True
    if len(words) < 4 or (not english and sentence.text.count(",") * 3 >= len(words)):
        return None
    return not english and sum(map(_is_known, words)) * 4 < len(words)


def _is_known(word: str) -> bool:
    stems = (word, word.removesuffix("s"), word.removesuffix("ing"), word.removesuffix("ing") + "e")
    return any(stem in _KNOWN for stem in stems) or bool(_ENGLISH_ENDING.fullmatch(word))
