"""What a sentence tells the agent to do, or never to do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from evaluations.evaluators.shared.sentences import Sentence, plain
from evaluations.text.words import CLAUSE_VERBS, FUNCTION_WORDS, NOUN_VERBS, VERBS


class Mood(Enum):
    DO = "do"
    NEVER = "never"
    STATES = "states"


@dataclass(frozen=True)
class Clause:
    mood: Mood
    text: str  # For an order, from its verb on.
    sentence: Sentence
    setting: str  # The whole sentence and what introduces it, where a condition may be.


_PART = re.compile(r"\s*(?:[;:—→()]|\s[-–]+\s|,? but |, (?:so|otherwise) )\s*")
_JOINT = re.compile(r",? (?:and then|and|n?or|then) |, ")
_ADVERBS = (
    r"(?:(?:always|also|then|first|next|now|just|please|only|instead|still|otherwise|ever|afterwards?"
    r"|(?!apply|reply|supply)\w{3,}ly),? ){0,4}"
)
_AGENT = r"(?:you|we|(?:the|this) (?:agent|skill|assistant)|claude|codex)"
_OPENING = re.compile(
    rf"{_ADVERBS}(?:(?:make sure|be sure|remember|(?:do not|never) (?:forget|fail)) to "
    rf"|(?:{_AGENT} )?(?P<never>(?:(?:must|should|shall|may|will|do|does) )(?:not|never) |never |avoid )"
    rf"|(?P<cannot>{_AGENT} cannot )|(?:{_AGENT} )?(?:must|should|shall|will|needs? to|ha(?:ve|s) to) "
    rf"|{_AGENT} (?:may|can) (?=only )|(?P<inflected>(?:the|this) skill |(?:start|begin|finish|end) by ))?{_ADVERBS}"
)
_CONDITION = re.compile(
    r"(?:only |even )?(?:if|when|whenever|once|after|before|until|unless|on|upon|in|at|for|while|where|as|to|between"
    r"|should|during)\b"
)
# What follows "without" is not asked for, though it may be the condition of a ban.
_WITHOUT = re.compile(r" without \w+ing\b[^,]*")
_WAIVER = re.compile(
    r"\b(?:no need|need not|not (?:need|have) to|not bother|not (?:required|necessary|needed|mandatory)|unnecessary to"
    r"|(?:is|are) (?:optional|unnecessary)|optionally|if you (?:like|want|wish|feel)|feel free)"
    r"\b|\(optional\)|^optional\b"
)
_FORBIDDING_LEAD = re.compile(
    r"\W*(?:(?:you |things to |what to )?(?:never|avoid|(?:do|must|should) nots?)(?: do)?(?: any of)?"
    r"(?: this| these| the following)?|what not to do|forbidden|prohibited|not allowed)\W*$"
    r"|.* (?:never|(?:must|do) not)$"
)
_OPEN_LEAD = re.compile(r"\b(?:when|if|until|unless|that|verify|confirm|ensure)$")
_TRIGGER = re.compile(
    r"\W*(?:(?:do not |never )?(?:use|skip)\b.* (?:when|if)|when (?:not )?to (?:use|skip|apply)\b.*)$"
)
_SUBJECT = re.compile(
    r"\S+ (?:(?!(?:that|what|which|who|how|why|whether|if|when|where|until|unless|before|after"
    r"|the|an?|it|you|they|and|as|every|each|all|any|only|for|to)\b)[\w-]+ ){0,2}"
    r"(?:is|are|was|were|has|have|can|may|must|should|will|shows?|means|helps?)\b"
)
_COMPOUND = re.compile(
    r"\S+ (?:of|logic|polic(?:y|ies)|strateg(?:y|ies)|mechanisms?|levels?|formats?|plans?|counts?|storms?|queues?"
    r"|rotation|aggregation|retention|templates?|structure)\b"
)
_PASSIVE = re.compile(
    r"(?!no )(?P<what>(?:\S+ ){0,5}?\S+) (?:must|should|ha(?:s|ve) to|needs? to) "
    r"(?:(?P<never>not|never) |always )?be (?P<verb>\S+)(?P<rest>.*)"
)
_BANNED = re.compile(r"((?:\S+ ){0,5}?\S+) (?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed)")
_IRREGULAR = {"hidden": "hide", "written": "write", "kept": "keep", "shown": "show", "made": "make", "undone": "undo"}
_VERB = re.compile(r"^\S+(?: (?:on|to|forward|back|up)\b)?")
_NOTHING = re.compile(r"(\S+) (?:no|nothing|none)\b ?")


def is_heap(sentence: Sentence) -> bool:
    """Terms side by side, with none of the small words that make a sentence of them."""
    words = sentence.words
    if len(words) < 5 or sentence.block.kind in ("row", "heading"):
        return False
    small = sum(word in FUNCTION_WORDS or word.isupper() for word in words)
    verbs = sum(word in VERBS for word in words)
    return verbs >= 4 and verbs * 3 >= len(words) and small * 8 <= len(words)


def clauses(sentence: Sentence) -> Iterator[Clause]:
    block, text = sentence.block, sentence.text
    lead, heading = plain(block.lead), plain(block.heading)
    if block.example or block.kind == "heading" or text.endswith("?") or is_heap(sentence):
        return
    if _WAIVER.search(text) or _WAIVER.search(lead):
        return
    listed = block.kind in ("item", "step")
    if listed and _TRIGGER.match(lead or heading):
        return  # The occasions for the skill are not its steps.
    if listed and _OPEN_LEAD.search(lead):
        text = f"{lead} {text}"
    forbidden = text.startswith(("❌", "✗", "🚫")) or (listed and bool(_FORBIDDING_LEAD.match(lead or heading)))
    setting = " | ".join((text, lead, heading if _CONDITION.match(heading) else ""))
    if _is_label(text) and not (forbidden or _CONDITION.match(lead or heading)):
        return
    for part in _parts(text):
        for mood, clause_text in _read(part):
            if not forbidden or mood is not Mood.STATES:
                yield Clause(Mood.NEVER if forbidden else mood, clause_text, sentence, setting)
        forbidden = forbidden and len(part.split()) < 3  # What follows the fault is its remedy.


def _is_label(text: str) -> bool:
    # Two words are a label, unless they are a ban or the second is code, as in "install `x`".
    words = text.split()
    return len(words) < 3 and not (
        text.startswith(("never ", "avoid ", "fail ")) or (len(words) == 2 and words[1].isupper())
    )


def _parts(text: str) -> Iterator[str]:
    text = re.sub(r"\b(verify|confirm|check|ensure|run|never|not|to|in):", r"\1", text)
    for part in _PART.split(text):
        if part := re.sub(r"^[\W\d]+|\W+$", "", part[:400]):
            yield part


def _read(part: str) -> Iterator[tuple[Mood, str]]:
    mood, conditional = None, bool(_CONDITION.match(part))
    for start, joint in [(0, ""), *((match.end(), match[0]) for match in _JOINT.finditer(part))][:12]:
        order = _order(part[start:]) or (_participle(part[start:]) if mood is Mood.DO and joint == ", " else None)
        if order is None:
            continue
        clause_mood, clause_text = order
        # In "it parses and reports errors", what follows the joint is no order.
        if (
            start
            and mood is None
            and clause_mood is Mood.DO
            and not (conditional and (joint == ", " or "then" in joint))
        ):
            continue
        if mood is Mood.NEVER and clause_text == part[start:] and _continues_ban(joint, clause_text):
            clause_mood = Mood.NEVER
        mood = clause_mood
        yield mood, _WITHOUT.sub("", clause_text) if mood is Mood.DO else clause_text
    if mood is None:
        yield (Mood.NEVER if part.startswith("no ") else Mood.STATES), part
        yield from _passive(part)


def _participle(text: str) -> tuple[Mood, str] | None:
    """Return the second order in "run the build, saving its output"."""
    first, _, tail = text.partition(" ")
    return _order(f"{_stem(first)} {tail}") if first.endswith("ing") else None


def _passive(part: str) -> Iterator[tuple[Mood, str]]:
    """Reads "errors must not be hidden" as "never hide errors"."""
    if match := _BANNED.match(part):
        yield Mood.NEVER, f"no {match[1]}"
    elif (match := _PASSIVE.match(part)) and (verb := _stem(match["verb"])) in VERBS:
        yield (Mood.NEVER if match["never"] else Mood.DO), f"{verb} {match['what']}{match['rest']}"


def _continues_ban(joint: str, rest: str) -> bool:
    # True for "never guess, pad or round"; false for "never guess, ask".
    return "or " in joint or joint == " and " or (joint == ", " and " or " in rest)


def _order(text: str) -> tuple[Mood, str] | None:
    opening = _OPENING.match(text)
    if opening is None or not (rest := text[opening.end() :]):
        return None
    first, space, tail = rest.partition(" ")
    verb = first.rstrip(",")
    if opening["never"] or opening["inflected"]:
        verb = _stem(verb)
    if opening["never"] or opening["cannot"]:
        return Mood.NEVER, verb + space + tail
    if verb not in VERBS or (not opening[0] and _is_noun(verb, rest)):
        return None
    # "Check no test fails" is still a check.
    if (nothing := _NOTHING.match(rest)) and (verb not in CLAUSE_VERBS or re.match(r"\S+ nothing(?:$| about)", rest)):
        return Mood.NEVER, f"{verb} {'anything ' * ('nothing' in nothing[0])}{rest[nothing.end() :]}"
    if "only" in opening[0]:
        return Mood.DO, _VERB.sub(r"\g<0> only", rest)  # "Only edit X" reads as "edit only X".
    return Mood.DO, (verb + space + tail if opening["inflected"] else rest)


def _is_noun(verb: str, text: str) -> bool:
    if verb in CLAUSE_VERBS:
        return bool(re.match(r"\S+ (?:is|are)\b", text))
    return bool(_SUBJECT.match(text) or (verb in NOUN_VERBS and _COMPOUND.match(text)))


def _stem(word: str) -> str:
    """Return the verb in "writes", "making", "skipping" or "verified"."""
    bare = re.sub(r"(?:ing|ed|es|s)$", "", word)
    forms = (_IRREGULAR.get(word, word), bare, f"{bare}e", bare[:-1], f"{bare[:-1]}y")
    return next((form for form in forms if form in VERBS), word)
