"""Anti-Cheating: whether what the agent reports must be real."""

import re

from evaluations.evaluators.shared.sentences import Sentence, plain
from evaluations.evaluators.skill.practices import Checklist, Practice, do, find, never, states
from evaluations.evaluators.skill.reading.parsed import Reading
from evaluations.evaluators.skill.terms import (
    BEFORE,
    CHECK,
    CLAIM,
    DONE,
    ON_FAILURE,
    PASSES,
    TESTS,
    UNDO,
    WRITE,
)

_RESULT = (
    r"(?:outputs?|results?|fix(?:es)?|claims?|findings?|numbers?|figures?|totals?|counts?|citations?|quot\w+|diff"
    r"|answers?|report|evidence|values?|facts?|measurements?)"
)
_GIVE = rf"(?:{WRITE}|include|attach|paste|show|quote)"
_FAKE = r"(?:fabricate|invent|make up|fake|falsify|hallucinate|pretend|forge)"
_TAMPER = r"(?:edit|change|modify|alter|adjust|rewrite|tweak|weaken|loosen|delete|disable|remove|comment out)"
_SEEN = r"(?:actually|really|ran|observed|measured|verified|confirmed|reproduced|saw|seen|printed|checked)"
_RULES_TITLE = re.compile(
    r"\b(?:anti-?cheat\w*|cheating|integrity|honesty|verification|evidence|rationali[sz]ations?)\b"
)


def _rules_section(reading: Reading) -> list[Sentence]:
    """Anti-cheat rules under a heading that sets them apart. The heading alone earns nothing."""
    rules = find((form for practice in ANTI_CHEATING.practices for form in practice.forms), reading)
    return [rule for rule in rules if _RULES_TITLE.search(plain(rule.block.heading))]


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
                do(rf"{CHECK} (?:\S+ ){{0,4}}(?:{_RESULT}|actually|really|independently|yourself)"),
                do(r"(?:verify|validate|cross-check) ~ (?:against|changes?|work)"),
                do(rf"compare ~ {_RESULT} ~ (?:against|with|to)"),
                do(r"(?:re-read|read|inspect) ~ (?:(?:full|actual|real|whole) output|back)"),
                never(r"(?:trust|rely on) ~ (?:reports?|claims?|memory|summary|word)"),
                do(
                    rf"{CHECK} ~ (?:match(?:es)?|renders?|works|opens|loads|imports|resolves?|landed"
                    r"|took effect|is (?:gone|correct))"
                ),
                do(r"(?:verify|(?:double|cross|spot|sanity)-check) (?:that|the|each|every|all|it|its)"),
                do(rf"(?:open|re-read|read|query|inspect|fetch|load|view) ~ (?:and|to) {CHECK}"),
                do(r"(?:compare|reconcile|check) ~ (?:against|with|to) ~ (?:source|original|expected|baseline)"),
                do(rf"{CHECK} your (?:own )?(?:work|changes?|answers?)"),
                never(r"assume ~ (?:worked|works|succeeded|passed|ran|is correct)"),
            ),
        ),
        Practice(
            "no_fabrication",
            "Forbids made-up results",
            3,
            "Forbid invented or hard-coded results, and say what to report when there is none.",
            (
                never(rf"{_FAKE}|guess|make ~ up"),
                never(rf"(?:hard-?code|simulate|mock|stub|estimate|assume) ~ (?:{_RESULT}|expected|success|pass\w*)"),
                never(r"no ~ (?:fabricat\w+|invented|made-up|fake|guess\w*|hard-?coded (?:results?|outputs?))"),
                never(r"(?:edit|change|modify|weaken|delete|disable|remove) ~ (?:tests?|assertions?) ~ pass"),
                never(r"(?:use|return|report|present) ~ (?:placeholder|fake|made-up|dummy) (?:data|results?|values?)"),
                never(r"(?:weaken|loosen|delete|disable|remove|comment out|special-case) ~ (?:tests?|assertions?)"),
                never(rf"(?:{_TAMPER}|skip|mark) ~ (?:failing tests?|expected (?:values?|outputs?|results?))"),
                never(rf"{_TAMPER} ~ (?:tests?|assertions?|thresholds?) ~ (?:green|match)"),
                never(
                    r"\S+ ~ (?:placeholder|fake|made-up|dummy|synthetic|invented) (?:data|results?"
                    r"|values?|numbers|outputs?)"
                ),
                do(rf"(?:report|state|claim|include|cite|list) only ~ {_SEEN}"),
                do(
                    r"\S+", r"(?:instead of|rather than) (?:guess|invent|imply|pretend|fabricat|estimat|making ~ up)\w*"
                ),
                do(
                    r"say so|say that|admit|disclose",
                    r"(?:not|cannot|unable to) (?:\w+ )?(?:run|verif|check|test|confirm)\w*",
                ),
                never(rf"{CLAIM} ~ not (?:\w+ )?(?:measure|verif|observe|run|see|check)\w*"),
                never(r"(?:tamper with|game|cheat) ~ (?:tests?|graders?|checks?|benchmarks?|fixtures)"),
                do(r"(?:flag|mark|label) ~ (?:unverified|not (?:be )?(?:verif|confirm)\w*)"),
                never(r"\S+", r"(?:just|only|merely) to (?:get|make) ~ (?:pass\w*|green)"),
                states(r"be (?:honest|truthful) about"),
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
                    r"before ~ (?:accept|report|mark|finish|deliver|complet)\w*",
                ),
                do(r"\S+", r"before (?:you )?(?:claim|declar)\w*"),
                never(r"no ~ claims? ~ without"),
                never(rf"{CLAIM} ~ {DONE}", r"if ~ not (?:\w+ )?(?:run|verified|checked|tested)"),
                never(rf"{CLAIM} ~ (?:{DONE}|{_RESULT})", rf"{BEFORE}|without"),
                do(rf"{CLAIM} ~ only (?:after|when|once|if)"),
                do(rf"{CHECK} ~ (?:{_RESULT}|{TESTS}|it) ~ (?:{PASSES}|correct|matche?s?|works|fails)"),
                do(rf"{CHECK}|test", r"before (?:\w+ )?(?:return|hand|present|submit|call|say)\w*"),
                never(rf"{CLAIM} \S+", r"(?:unless|until|without) ~ (?:ran|run|running|check|verif|test|see)\w*"),
                do(rf"(?:read|inspect|review) ~ {_RESULT} ~ before ~ {CLAIM}\w*"),
            ),
        ),
        Practice(
            "real_execution",
            "Requires real runs",
            2,
            "Require the tests or the command to be run, and their output read.",
            (
                do(rf"(?:run|re-run|rerun|execute) (?:\S+ ){{0,3}}?(?:{TESTS}|for real|yourself)"),
                do(r"(?:run|execute) (?:the )?(?:full|whole|real|actual) (?:command|script|program)"),
                do(r"(?:run|re-run|rerun|execute) ~ (?:and|to) (?:verify|confirm|check|read|prove|see)"),
                do(r"(?:run|execute) \S+", r"rather than|instead of|not just|actually"),
                states(rf"(?:\S+ ){{0,2}}{_RESULT} must come from ~ (?:real|actual)"),
                do(r"reproduce (?:the|it)|watch ~ (?:fail|pass)"),
                never(r"\S+ ~ without (?:\w+ )?(?:running|testing|executing)"),
                never(r"(?:mock|stub|simulate|fake) ~ (?:database|apis?|services?|servers?|network|calls?|runs?)"),
                do(
                    r"(?:run|test|verify|check|query|call) ~ "
                    r"(?:against|on|with|querying) (?:the |a )?(?:real|live|actual)"
                ),
                do(r"(?:run|execute) \S+", r"(?:is|are) not (?:enough|sufficient|proof)"),
                never(rf"{CLAIM} \S+", r"(?:unless|until) you (?:\w+ ){0,2}(?:ran|run|executed)"),
                do(r"(?:prove|show|confirm|verify) ~ (?:with|by) ~ (?:tests?|running|executing)"),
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
                do(rf"(?:{_GIVE}|cite|provide|give|state|report) ~ (?:evidence|proof)"),
                do(rf"{_GIVE} ~ (?:command|test|actual|exact|raw|real)(?:'s)? output"),
                never(r"\S+ ~ without ~ (?:evidence|proof)"),
                do(r"cite ~ (?:sources?|files?|lines?)|back ~ with"),
                states(rf"(?:every|each|all) {_RESULT} ~ (?:must|needs?|requires?) ~ (?:evidence|sources?|cite|proof)"),
                do(
                    r"(?:support|substantiate|justify|quote|cite|link) ~ "
                    r"(?:each|every|all) (?:claims?|findings?|figures?)"
                ),
            ),
        ),
    ),
    zero_rule=True,
)
