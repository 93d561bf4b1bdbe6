"""Quality Gates: whether a skill blocks progress until a bar is met."""

import re

from evaluations.evaluators.shared.sentences import Sentence, plain
from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states
from evaluations.evaluators.skill.reading.parsed import Reading
from evaluations.evaluators.skill.terms import (
    ADVANCE,
    APPROVAL,
    BEFORE,
    BUILD,
    CHECK,
    CLAIM,
    DONE,
    ON_FAILURE,
    PASSES,
    TESTS,
    USER,
)

_BEFORE_GOING_ON = r"before (?:\w+ )?(?:proceed|continu|mov|merg|commit|go|deploy|publish|push|start|releas|ship)\w*"
_GATE = r"(?:gates?|check\w*|steps?|phases?|stages?|hooks?|\S*reviews?|NOVERIFY)"
_MUST = r"(?:must|ha(?:ve|s) to|needs? to|should)"
_STOP = r"(?:stop|halt|abort|block|refuse|reject)"
_EXIT_TITLE = re.compile(
    r"\b(?:before (?:\w+ing|you)|(?:exit|acceptance) criteria|definition of done|quality gates?)\b"
)


def _exit_checklist(reading: Reading) -> list[Sentence]:
    boxes = (s for s in reading.main.prose if s.block.text.startswith("[ ]") and len(s.words) >= 3)
    return [box for box in boxes if _EXIT_TITLE.search(f"{plain(box.block.lead)} {plain(box.block.heading)}")][:1]


QUALITY_GATES = Checklist(
    "quality gate",
    "Put a condition that must hold between each phase and the next.",
    (
        Practice(
            "blocking",
            "Blocks progress",
            3,
            "Add a rule of the form “do not continue until X passes”.",
            (
                never(rf"{ADVANCE}|{CLAIM} ~ {DONE}", rf"{BEFORE}|without|while|with|if"),
                never(r"\S+ ~ until"),
                do(rf"{ADVANCE}\b.*only\b.*\b(?:after|once|(?:when|if) .*\b(?:{PASSES}|{APPROVAL}|valid\w*|met|is 0))"),
                do(ADVANCE, r"only (?:after|once|then)"),
                never(r"no ~ without ~ (?:first|passing|verif\w+|approv\w+)"),
                never(r"\S+", r"if ~ not (?:yet )?(?:completed|passed|finished)"),
                do("reject|block", r"scores?|thresholds?"),
                do(
                    rf"{CHECK}|fix|resolve|complete|finish",
                    _BEFORE_GOING_ON,
                ),
                states(rf"(?:\S+ ){{1,6}}must (?:all )?(?:be \w+|approve|confirm|{PASSES}) ~ before"),
                states(rf"only (?:after|once|when) ~ (?:may|can) you {ADVANCE}"),
                states(rf"(?:\S+ ){{1,6}}{_MUST} (?:be|pass|reach|succeed) ~ (?:before|to {ADVANCE})"),
                do(
                    rf"(?:block|refuse|hold|delay) (?:\S+ ){{0,2}}(?:{ADVANCE}|rollout|deployment)",
                    r"if|when|while|until|unless",
                ),
                do(rf"(?:repeat|iterate|loop|wait) ~ until ~ {PASSES}"),
                do(rf"(?:wait for|get|obtain|require) ~ (?:{APPROVAL}|{PASSES}) ~ (?:before|prior to)"),
                states(r"nothing (?:\S+ ){1,3}(?:until|unless|before|without)"),
            ),
        ),
        Practice(
            "tests_pass",
            "Tests must pass",
            2,
            "Require the tests or checks to pass before the next phase.",
            (
                states(rf"(?:\S+ ){{0,6}}{TESTS} {_MUST} (?:\w+ ){{0,2}}{PASSES}"),
                do(rf"{CHECK} ~ {TESTS} ~ {PASSES}"),
                do(rf"(?:run|re-run|rerun) ~ {TESTS}", BEFORE),
                do(r"\S+", rf"(?:until|only (?:after|when|once|if)) ~ {TESTS} ~ {PASSES}"),
                never(ADVANCE, rf"{TESTS} ~ (?:{PASSES}|fail\w*|red)|failing {TESTS}"),
                do(
                    _STOP, rf"{TESTS} (?:fails?|(?:is|are) (?:red|failing)|(?:reports?|finds?) ~ (?:errors?|failures?))"
                ),
                states(rf"(?:all )?{TESTS} {PASSES} before"),
                do(ADVANCE, rf"^(?:once|after|when|if) ~ {TESTS} (?:\w+ )?{PASSES}"),
            ),
            against=(do(rf"{ADVANCE} ~ (?:even (?:if|when)|regardless|despite) ~ fail\w*"),),
        ),
        Practice(
            "build_succeeds",
            "Build must succeed",
            1,
            "Require the build, lint or validation step to succeed before going on.",
            (
                states(rf"(?:\S+ ){{0,6}}{BUILD} {_MUST} (?:\w+ ){{0,2}}{PASSES}"),
                do(rf"{CHECK} ~ (?:{BUILD} ~ {PASSES}|compiles|builds)"),
                do(rf"(?:run|re-run|rerun) ~ {BUILD}", BEFORE),
                do(_STOP, rf"{BUILD} (?:fails|breaks|is (?:red|broken))"),
                never(ADVANCE, rf"{BUILD} ~ (?:{PASSES}|fail\w*|broken)|(?:fail\w*|broken) ~ {BUILD}"),
                states(rf"(?:\S+ ){{1,4}}{_MUST} (?:compile|build|lint|type-?check) {PASSES}"),
                do(r"\S+", rf"(?:until|once|only (?:after|when|if)) (?:the )?{BUILD} ~ {PASSES}"),
            ),
        ),
        Practice(
            "checkpoints",
            "Checkpoints",
            2,
            "End each phase with a check or an approval.",
            (
                do(rf"(?:wait|pause|stop) ~ (?:for|until) ~ (?:{APPROVAL}|{USER}|review|response|answer)"),
                do(rf"(?:get|obtain|ask|request|require) ~ {APPROVAL}|confirm with", rf"{BEFORE}|first|after each"),
                do(rf"{CHECK}|review|run ~ {TESTS}", r"(?:after|between|end of) (?:each|every)|before ~ next"),
                never(rf"\S+ ~ without ~ {APPROVAL}"),
                never(rf"{ADVANCE} ~ (?:next|following) (?:step|phase|stage)", BEFORE),
                do(r"(?:finish|complete) ~ (?:step|phase|stage) ~ before"),
                states(rf"(?:each|every) (?:step|phase|stage) {_MUST} ~ before"),
                do(rf"(?:ask|let) ~ {USER} ~ (?:{APPROVAL}|review)", rf"{BEFORE}|first"),
                never(ADVANCE, rf"(?:until|unless|before) ~ {APPROVAL}"),
                do(
                    rf"(?:confirm|agree|review|check) ~ with (?:the |your )?{USER}",
                    rf"{BEFORE}|first|(?:after|end of) (?:each|every)",
                ),
            ),
            layout=_exit_checklist,
        ),
        Practice(
            "no_skipping",
            "Gates cannot be skipped",
            1.5,
            "Say that no gate may be skipped, whatever the hurry.",
            (
                never(rf"(?:skip|bypass|waive|disable) ~ (?:{TESTS}|{_GATE}|approval)"),
                states(rf"(?:\S+ ){{0,4}}{_GATE} ~ (?:cannot|not|never) be (?:skipped|bypassed|waived)"),
                states(rf"(?:\S+ ){{0,4}}{_GATE} (?:is|are) (?:mandatory|required|not optional)"),
                never(rf"no {_GATE} ~ skipped"),
                do(r"complete (?:each|every|all) ~ (?:before|in order)"),
                never(r"(?:use|pass|commit|push) ~ NOVERIFY"),
                never(r"(?:skip|jump) ahead"),
            ),
            against=(do(rf"(?:skip|bypass) (?:the |all |any )?(?:{TESTS}|gates?)"),),
        ),
        Practice(
            "on_failure",
            "Says what a failed gate means",
            1.5,
            "Say whether to fix, retry or stop when a gate fails.",
            (
                do(r"stop|halt|abort|fix|retry|re-run|rerun|return to|go back|revise|reject", ON_FAILURE),
                do(rf"(?:repeat|iterate|fix|loop|revise)\b.* until ~ (?:{PASSES}|approved)"),
            ),
            defining=False,
        ),
        Practice(
            "rising_bar",
            "A fuller check at the end",
            0.5,
            "Make the last gate the strictest: everything is checked again.",
            (do(rf"(?:run|re-?run|do|perform) ~ (?:full|whole|entire|final) ~ (?:{TESTS}|review|check)"),),
            defining=False,
        ),
    ),
    zero_rule=True,
)
