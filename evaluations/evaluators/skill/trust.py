"""Anti-Cheating and Quality Gates."""

import re

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states
from evaluations.evaluators.skill.reading import Reading
from evaluations.evaluators.skill.sentences import Sentence, plain
from evaluations.evaluators.skill.terms import (
    ADVANCE,
    BEFORE,
    BUILD,
    CHECK,
    CLAIM,
    DONE,
    ON_FAILURE,
    PASSES,
    TESTS,
    UNDO,
    USER,
    WRITE,
)

_RESULT = (
    r"(?:outputs?|results?|fix(?:es)?|claims?|findings?|numbers?|figures?|totals?|counts?|citations?|quot\w+|diff"
    r"|answers?|work|changes?|tests?|report|evidence)"
)
_FAKE = r"(?:fabricate|invent|make up|fake|falsify|hallucinate|pretend|forge)"
_APPROVAL = r"(?:approv\w+|confirm\w*|consent|permission|sign-off|go-ahead)"
_RULES_TITLE = re.compile(
    r"\b(?:anti-?cheat\w*|cheating|integrity|honesty|verification|evidence|rationali[sz]ations?)\b"
)
_EXIT_TITLE = re.compile(
    r"\b(?:before (?:\w+ing|you)|(?:exit|acceptance) criteria|definition of done|quality gates?)\b"
)


def _rules_section(reading: Reading) -> list[Sentence]:
    """Orders under a heading that sets them apart. The heading alone earns nothing."""
    return [order for order in reading.main.orders if _RULES_TITLE.search(plain(order.block.heading))][:2]


def _exit_checklist(reading: Reading) -> list[Sentence]:
    boxes = (s for s in reading.main.prose if s.block.text.startswith("[ ]") and len(s.words) >= 3)
    return [box for box in boxes if _EXIT_TITLE.search(f"{plain(box.block.lead)} {plain(box.block.heading)}")][:1]


ANTI_CHEATING = Checklist(
    "anti-cheat rule",
    "Add rules that tie each claim to something the agent ran or read.",
    (
        Practice(
            "verification",
            "Verifies outputs",
            3,
            "Tell the agent to check its output against the source or the real system.",
            (
                do(rf"{CHECK} ~ (?:{_RESULT}|actually|really|independently|yourself)"),
                do(r"(?:verify|validate|cross-check|compare|check) ~ against"),
                do(r"(?:re-read|read|inspect) ~ (?:(?:full|actual|real|whole) output|back)"),
                never(r"(?:trust|rely on) ~ (?:reports?|claims?|memory|summary|word)"),
            ),
        ),
        Practice(
            "no_fabrication",
            "Forbids made-up results",
            3,
            "Forbid invented or hard-coded results, and say what to report when there is none.",
            (
                never(rf"{_FAKE}|guess|make ~ up"),
                never(rf"(?:hard-?code|simulate|mock|stub|estimate|assume) ~ (?:{_RESULT}|expected|success)"),
                never(
                    r"no ~ (?:fabricat\w+|invented|made-up|fake|guess\w*|hard-?coded (?:results?|outputs?|answers?))"
                ),
                never(r"(?:edit|change|modify|weaken|delete|disable|remove) ~ (?:tests?|assertions?) ~ pass"),
                states(rf"(?:\S+ ){{0,3}}{_RESULT} must (?:not|never) be (?:fabricated|invented|faked|hard-?coded)"),
            ),
            against=(do(rf"(?:{_FAKE}|hard-?code) ~ (?:results?|outputs?|numbers|citations|evidence)"),),
        ),
        Practice(
            "validation",
            "Validates before accepting",
            2,
            "Require a check of correctness before the work is called done.",
            (
                do(
                    rf"{CHECK}|run|test|review",
                    rf"before ~ (?:claim|declar|accept|report|mark|finish|deliver|complet)\w*",
                ),
                never(rf"{CLAIM} ~ (?:{DONE}|{_RESULT})", rf"{BEFORE}|without"),
                do(rf"{CLAIM} ~ only (?:after|when|once|if)"),
                do(rf"{CHECK} ~ (?:{PASSES}|correct|matche?s?|works|fails)"),
            ),
        ),
        Practice(
            "real_execution",
            "Requires real runs",
            2,
            "Require the tests or the command to be run, and their output read.",
            (
                do(rf"(?:run|re-run|rerun|execute) (?:\S+ ){{0,3}}?(?:{TESTS}|for real|yourself)"),
                do(r"(?:run|re-run|rerun|execute) ~ (?:and|to) (?:verify|confirm|check|read|prove|see)"),
                do(r"reproduce (?:the|it)|watch ~ (?:fail|pass)"),
                never(r"\S+ ~ without (?:\w+ )?(?:running|testing|executing)"),
            ),
        ),
        Practice(
            "rollback",
            "Undoes failed work",
            1,
            "Say that work which fails its check is reverted.",
            (do(UNDO, ON_FAILURE),),
            defining=False,
        ),
        Practice(
            "rules_section",
            "Rules have a section",
            0.5,
            "Gather the rules on honest results under one heading.",
            layout=_rules_section,
            defining=False,
        ),
        Practice(
            "evidence",
            "Shows evidence",
            1.5,
            "Require the command output, diff or source behind each claim.",
            (
                do(rf"(?:{WRITE}|include|attach|paste|show|quote|cite|provide|give|state|report) ~ (?:evidence|proof)"),
                do(
                    rf"(?:{WRITE}|include|attach|paste|show|quote) ~ (?:command|test|actual|exact|raw|real)(?:'s)? output"
                ),
                do(r"cite ~ (?:sources?|files?|lines?)|back ~ with"),
                states(rf"(?:every|each|all) {_RESULT} (?:must|needs?|requires?) ~ (?:evidence|sources?|cite|proof)"),
            ),
        ),
    ),
    zero_rule=True,
)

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
                do(rf"{ADVANCE}\b.* only (?:after|when|once|if)"),
                do(ADVANCE, rf"only (?:after|when|once|if|then|{ADVANCE})"),
                do(
                    rf"{CHECK}|fix|resolve|complete|finish",
                    r"before (?:\w+ )?(?:proceed|continu|mov|merg|commit|go)\w*",
                ),
                states(rf"(?:\S+ ){{1,6}}must (?:all )?(?:be \w+|{PASSES}) ~ before"),
            ),
        ),
        Practice(
            "tests_pass",
            "Tests must pass",
            2,
            "Require the tests or checks to pass before the next phase.",
            (
                states(rf"(?:\S+ ){{0,6}}{TESTS} (?:must|ha(?:ve|s) to|needs? to) (?:\w+ ){{0,2}}{PASSES}"),
                do(rf"{CHECK} ~ {TESTS} ~ {PASSES}"),
                do(rf"(?:run|re-run|rerun) ~ {TESTS}", BEFORE),
                do(r"\S+", rf"(?:until|only (?:after|when|once|if)) ~ {TESTS} ~ {PASSES}"),
                never(ADVANCE, rf"{TESTS} ~ (?:{PASSES}|fail\w*|red)|failing {TESTS}"),
                do("stop|halt|abort", rf"{TESTS} fails?"),
            ),
            against=(do(rf"{ADVANCE} ~ (?:even (?:if|when)|regardless|despite) ~ fail\w*"),),
        ),
        Practice(
            "build_succeeds",
            "Build must succeed",
            1,
            "Require the build, lint or validation step to succeed before going on.",
            (
                states(rf"(?:\S+ ){{0,6}}{BUILD} (?:must|ha(?:ve|s) to|needs? to) (?:\w+ ){{0,2}}{PASSES}"),
                do(rf"{CHECK} ~ (?:{BUILD} ~ {PASSES}|compiles|builds)"),
                do(rf"(?:run|re-run|rerun) ~ {BUILD}", BEFORE),
                never(ADVANCE, rf"{BUILD} ~ (?:{PASSES}|fail\w*|broken)"),
            ),
        ),
        Practice(
            "checkpoints",
            "Checkpoints",
            2,
            "End each phase with a check or an approval.",
            (
                do(rf"(?:wait|pause|stop) ~ (?:for|until) ~ (?:{_APPROVAL}|{USER}|review|response|answer)"),
                do(rf"(?:get|obtain|ask|request|require) ~ {_APPROVAL}|confirm with", rf"{BEFORE}|first|after each"),
                do(rf"{CHECK}|review|run ~ {TESTS}", r"(?:after|between|end of) (?:each|every)|before ~ next"),
                never(rf"\S+ ~ without ~ {_APPROVAL}"),
            ),
            layout=_exit_checklist,
        ),
        Practice(
            "no_skipping",
            "Gates cannot be skipped",
            1.5,
            "Say that no gate may be skipped, whatever the hurry.",
            (
                never(
                    rf"(?:skip|bypass|waive|disable) ~ (?:{TESTS}|gates?|check\w*|steps?|phases?|\S*reviews?|approval)"
                ),
                states(
                    r"(?:\S+ ){0,4}(?:gates?|steps?|checks?|phases?) ~ (?:cannot|not|never) be (?:skipped|bypassed)"
                ),
                states(r"(?:\S+ ){0,4}(?:gates?|steps?|checks?|reviews?) (?:is|are) (?:mandatory|not optional)"),
                never(r"no (?:gate|step|check|phase) ~ skipped"),
                do(r"complete (?:each|every|all) ~ (?:before|in order)"),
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
            (
                do(
                    rf"(?:run|re-run|rerun|dispatch|do|perform) ~ (?:full|whole|entire|final) ~ (?:{TESTS}|review|check)"
                ),
            ),
            defining=False,
        ),
    ),
    zero_rule=True,
)
