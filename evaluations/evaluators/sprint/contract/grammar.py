"""Reads a criterion as steps. Whatever it is not sure of is left as prose."""

import re
from dataclasses import replace

from evaluations.evaluators.sprint.contract import phrases
from evaluations.evaluators.sprint.contract.steps import Step

_LONGEST = 2000
_LONGEST_CLAUSE = 200
_QUOTED = re.compile(
    r"""`["“]([^`]*)["”]`|"([^"]*)"|[“„]([^“”]*)[”“"]|«([^»]*)»|`([^`]*)`"""
    r"""|(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))*)['’](?!\w)"""
)
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_ARROW = r"→|⇒|➜|➔|⟶|-{1,2}>|=>"
_JOINT = re.compile(rf"( ?(?:{_ARROW}) ?(?:then |and )?|[,;.]? (?:and then|and|then|\+|&|but) |[,;.] )", re.I)
_AFTER_RELOAD = re.compile(r" after (?:a )?(?:page )?(?:reload|refresh)(?:ing)?$", re.I)
_UNFILLED = re.compile(
    r" (?:with (?:an? |the |all )?(?:empty|blank) (?:form|fields|inputs)|without (?:filling|typing)(?: in)? anything)$",
    re.I,
)
_LEFT_EMPTY = re.compile(r"(submit(?: the form)?) with (?:an? |the )?(?:empty|blank) (.+)", re.I)
_TWICE = re.compile(r"(click .+) (?:twice|([2-9]) times)", re.I)
_HELD = re.compile("\ue001(\\d+)\ue002")
_REMARK = re.compile(r" \([^\W\d][^()\ue001]*\)(?=$| ?[→,;]| -| and | then )")


def quotations(text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _QUOTED.finditer(text[:_LONGEST])]


def parse(criterion: str) -> list[Step] | None:
    """None if any part of it is not understood."""
    if len(criterion) > _LONGEST or "\ue001" in criterion:
        return None
    held: list[re.Match[str]] = []

    def hold(match: re.Match[str]) -> str:
        held.append(match)
        return f"\ue001{len(held) - 1}\ue002"

    def release(text: str, whole: bool = False) -> str:
        return _HELD.sub(lambda m: (q := held[int(m[1])])[0 if whole else q.lastindex or 0], text)

    text = _BOLD.sub(r"\1", " ".join(_QUOTED.sub(hold, criterion).split()))
    steps = _steps(_REMARK.sub("", text).rstrip(". ✅✓✔\ufe0f"))
    return steps and [
        replace(s, text=release(s.text, True), target=release(s.target), value=release(s.value), scope=release(s.scope))
        for s in steps
    ]


def _steps(text: str) -> list[Step] | None:
    parts = _JOINT.split(text)
    steps: list[Step] = []
    for joint, clause in zip(["", *parts[1::2]], parts[::2], strict=True):
        if len(clause) > _LONGEST_CLAUSE:
            return None
        after_arrow = bool(re.search(_ARROW, joint))
        last = steps[-1] if steps and not after_arrow else None
        implied, clause = _implied(clause)
        steps += implied
        if step := phrases.read(clause) or (last and _same_verb(last, clause)):
            steps.append(step)
        elif after_arrow and "\ue001" in clause and (step := phrases.read(f"see {clause}")):
            steps.append(replace(step, text=clause))
        elif last and _runs_on(last, joint, clause) and (step := phrases.read(last.text + joint + clause)):
            steps[-1] = step
        else:
            return None
    return steps


def _implied(clause: str) -> tuple[list[Step], str]:
    """The steps that a clause says come before it, and the rest of it."""
    clause = _UNFILLED.sub("", clause)
    if later := _AFTER_RELOAD.search(clause):
        return [Step("reload", "reload")], clause[: later.start()]
    if (empty := _LEFT_EMPTY.fullmatch(clause)) and (step := phrases.read(f"leave {empty[2]} empty")):
        return [step], empty[1]
    if (again := _TWICE.fullmatch(clause)) and (step := phrases.read(again[1])):
        return [step] * (int(again[2] or 2) - 1), again[1]
    return [], clause


def _same_verb(last: Step, clause: str) -> Step | None:
    """The second half of `see "A" and "B"`, or of `fill A with x and B with y`."""
    if "\ue001" not in clause and not (last.kind == "fill" and " with " in clause):
        return None
    verb = "not see" if last.negated else last.text.split()[0] if not last.expects else "see"
    return phrases.read(f"{verb} {clause}")


def _runs_on(last: Step, joint: str, clause: str) -> bool:
    """Whether a joint is part of an unquoted text, as in `see Terms and Conditions`."""
    is_open = last.kind in ("see", "click", "fill") and not last.text.endswith("\ue002")
    return is_open and joint.strip() in ("and", "&", ",", "+") and 0 < len(clause.split()) <= 3
