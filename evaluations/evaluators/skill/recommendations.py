"""The changes that would raise a skill's score most."""

from collections.abc import Mapping

from evaluations.core.evidence import Check
from evaluations.core.report import Recommendation

_MOST = 5
# By criterion and check. Recommendations are grouped by title across runs, so a title never changes.
TITLES = {
    "direct_and_clear": {
        "filler": "Cut filler and hedging",
        "vague_verbs": "Replace vague verbs",
        "repetition": "Say each thing once",
        "long_sentences": "Split long sentences",
        "preamble": "Cut the preamble",
        "success_criteria": "Give steps a success criterion",
        "frontmatter": "Mend the frontmatter",
        "missing_files": "Add the missing referenced files",
    },
    "token_efficiency": {
        "length": "Shorten SKILL.md",
        "duplication": "Remove duplicated text",
        "over_explanation": "Cut what a model already knows",
        "long_paragraphs": "Turn long paragraphs into lists",
        "progressive_disclosure": "Move heavy content to references",
    },
    "anti_cheating": {
        "verification": "Verify that outputs are real",
        "no_fabrication": "Forbid made-up results",
        "validation": "Validate results before accepting them",
        "real_execution": "Require real execution",
        "rollback": "Revert work that fails validation",
        "rules_section": "Give the anti-cheat rules a section",
        "evidence": "Require evidence for each claim",
    },
    "quality_gates": {
        "blocking": "Block progress until a check passes",
        "tests_pass": "Require passing tests",
        "build_succeeds": "Require a successful build",
        "checkpoints": "Add checkpoints between phases",
        "no_skipping": "Forbid skipping gates",
        "on_failure": "Say what follows a failed gate",
        "rising_bar": "End with the strictest gate",
    },
    "determinism": {
        "pinned_versions": "Pin versions",
        "fixed_seeds": "Fix random seeds",
        "open_choices": "Close open choices",
        "decision_rules": "Decide by fixed rules",
        "output_format": "Fix the output format",
        "same_output": "Require the same output for the same input",
        "transient_state": "Do not depend on transient state",
    },
    "scope_discipline": {
        "boundary": "Forbid changes outside the task",
        "needed_files": "Create only the files needed",
        "no_comments": "Forbid unasked comments",
        "no_refactoring": "Forbid side refactoring",
        "minimal": "Ask for the smallest change",
        "no_creep": "Forbid unasked features",
    },
    "error_recovery": {
        "detection": "Detect failed steps",
        "retry": "Retry transient failures",
        "rollback": "Roll back partial work",
        "notification": "Tell the user about errors",
        "no_silence": "Forbid silent failures",
        "safe_state": "Name a fallback or a safe stop",
    },
    "observability": {
        "artifacts": "Write an output artifact",
        "diffs": "Show what changed",
        "command_output": "Capture command output",
        "progress": "Report progress",
        "audit_trail": "Keep an audit trail",
    },
    "idempotency": {
        "safe_twice": "Skip work that is already done",
        "no_conflict": "Say what happens to existing output",
        "detects_prior_run": "Detect earlier runs",
        "re_entry": "Resume an interrupted run",
        "no_build_up": "Clean up after each run",
    },
}
# What can be counted, gravest first. The other checks rest on the rules' reading of prose.
_CERTAIN = ("frontmatter", "missing_files", "length", "duplication", "repetition", "progressive_disclosure")
CERTAIN_TITLES = tuple(titles[key] for key in _CERTAIN for titles in TITLES.values() if key in titles)


def recommend(checks: Mapping[str, tuple[Check, ...]], main: str) -> tuple[Recommendation, ...]:
    """Return recommendations: what is certain, then each criterion's largest gain before any criterion's second."""
    ranked = []
    for criterion, criterion_checks in checks.items():
        total = sum(check.weight for check in criterion_checks)
        gains = [
            ((1 - check.met) * check.weight / total, check)
            for check in criterion_checks
            if check.key in TITLES[criterion]
        ]
        for rank, (gain, check) in enumerate(sorted(gains, key=lambda pair: -pair[0])):
            if gain > 0:
                ranked.append((-1 if check.key in _CERTAIN else rank, -gain, criterion, check))
    best = sorted(ranked, key=lambda item: item[:2])[: max(_MOST, sum(rank < 0 for rank, *_ in ranked))]
    return tuple(_recommendation(criterion, check, main) for _, _, criterion, check in best)


def _recommendation(criterion: str, check: Check, main: str) -> Recommendation:
    return Recommendation(
        title=TITLES[criterion][check.key],
        file=next((place.file for place in check.places if not place.helps), main),
        current_behavior=check.finding or "No instruction asks for this.",
        desired_behavior=check.advice,
        metric_to_watch=criterion,
    )
