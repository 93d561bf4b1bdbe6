"""Reads a criterion as steps. Whatever it is not sure of is left as prose."""

import re
from dataclasses import replace

from evaluations.evaluators.sprint.contract import phrases
from evaluations.evaluators.sprint.contract.steps import Step

_MAX_LENGTH = 2000
_MAX_CLAUSE_LENGTH = 200
_QUOTED = re.compile(
    r"""`["“]([^`]*)["”]`|"([^"]*)"|[“„]([^“”]*)[”“"]|«([^»]*)»|`([^`]*)`"""
    r"""|(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))*)['’](?!\w)"""
)
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_ARROW = r"→|⇒|➜|➔|⟶|-{1,2}>|=>"
_SEPARATOR = re.compile(rf"( ?(?:{_ARROW}) ?(?:then |and )?|[,;.]? (?:and then|and|then|\+|&|but) |[,;.] )", re.I)
_AFTER_RELOAD = re.compile(r" after (?:a )?(?:page )?(?:reload|refresh)(?:ing)?$", re.I)
_UNFILLED = re.compile(
    r" (?:with (?:an? |the |all )?(?:empty|blank) (?:form|fields|inputs)|without (?:filling|typing)(?: in)? anything)$",
    re.I,
)
_LEFT_EMPTY = re.compile(r"(submit(?: the form)?) with (?:an? |the )?(?:empty|blank) (.+)", re.I)
_TWICE = re.compile(r"(click .+) (?:twice|([2-9]) times)", re.I)
_PLACEHOLDER = re.compile("\ue001(\\d+)\ue002")
_REMARK = re.compile(r" \([^\W\d][^()\ue001]*\)(?=$| ?[→,;]| -| and | then )")


def quotations(text: str) -> list[str]:
    return [_inside_quotes(match) for match in _QUOTED.finditer(text[:_MAX_LENGTH])]


def _inside_quotes(quotation: re.Match[str]) -> str:
    return quotation[quotation.lastindex or 0]


def parse(criterion: str) -> list[Step] | None:
    """Return a criterion's steps, or None if any part of it is not understood."""
    if len(criterion) > _MAX_LENGTH or "\ue001" in criterion:
        return None
    quotes: list[re.Match[str]] = []

    def hide_quote(match: re.Match[str]) -> str:
        quotes.append(match)
        return f"\ue001{len(quotes) - 1}\ue002"

    def with_quotes(text: str) -> str:
        return _PLACEHOLDER.sub(lambda placeholder: quotes[int(placeholder[1])][0], text)

    def unquoted(text: str) -> str:
        return _PLACEHOLDER.sub(lambda placeholder: _inside_quotes(quotes[int(placeholder[1])]), text)

    # Quotations become numbered placeholders, so that no word in them is taken for grammar.
    text = _BOLD.sub(r"\1", " ".join(_QUOTED.sub(hide_quote, criterion).split()))
    steps = []
    for step in _parse_clauses(_REMARK.sub("", text).rstrip(". ✅✓✔\ufe0f")) or ():
        target, value, scope = unquoted(step.target), unquoted(step.value), unquoted(step.scope)
        steps.append(replace(step, text=with_quotes(step.text), target=target, value=value, scope=scope))
    return steps or None


def _parse_clauses(text: str) -> list[Step] | None:
    parts = _SEPARATOR.split(text)
    steps: list[Step] = []
    for separator, clause in zip(["", *parts[1::2]], parts[::2], strict=True):
        if len(clause) > _MAX_CLAUSE_LENGTH:
            return None
        after_arrow = bool(re.search(_ARROW, separator))
        previous = steps[-1] if steps and not after_arrow else None
        implied, clause = _implied_steps(clause)
        steps += implied
        if step := phrases.read(clause) or (previous and _read_with_same_verb(previous, clause)):
            steps.append(step)
        elif after_arrow and "\ue001" in clause and (step := phrases.read(f"see {clause}")):
            steps.append(replace(step, text=clause))
        elif (
            previous
            and _continues_text(previous, separator, clause)
            and (step := phrases.read(previous.text + separator + clause))
        ):
            steps[-1] = step
        else:
            return None
    return steps


def _implied_steps(clause: str) -> tuple[list[Step], str]:
    """Return the steps that a clause says come before it, and the rest of the clause."""
    clause = _UNFILLED.sub("", clause)
    if reload := _AFTER_RELOAD.search(clause):
        return [Step("reload", "reload")], clause[: reload.start()]
    if (empty := _LEFT_EMPTY.fullmatch(clause)) and (step := phrases.read(f"leave {empty[2]} empty")):
        return [step], empty[1]
    if (repeat := _TWICE.fullmatch(clause)) and (step := phrases.read(repeat[1])):
        return [step] * (int(repeat[2] or 2) - 1), repeat[1]
    return [], clause


def _read_with_same_verb(previous: Step, clause: str) -> Step | None:
    """Read a clause with the verb of the step before, as in `see "A" and "B"` or `fill A with x and B with y`."""
    if "\ue001" not in clause and not (previous.kind == "fill" and " with " in clause):
        return None
    if previous.negated:
        return phrases.read(f"not see {clause}")
    verb = "see" if previous.expects else previous.text.split()[0]
    return phrases.read(f"{verb} {clause}")


def _continues_text(previous: Step, separator: str, clause: str) -> bool:
    """Return whether a separator is part of an unquoted text, as in `see Terms and Conditions`."""
    ends_unquoted = previous.kind in ("see", "click", "fill") and not previous.text.endswith("\ue002")
    return ends_unquoted and separator.strip() in ("and", "&", ",", "+") and 0 < len(clause.split()) <= 3
