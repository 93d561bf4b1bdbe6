"""Error Recovery: what happens when a step fails."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never
from evaluations.evaluators.skill.terms import ANY, BREAKDOWN, CHECK, ON_FAILURE, UNDO, USER

_TROUBLE = r"(?:errors?|failures?|exceptions?|warnings?|problems?|blockers?)"
# Narrower than FAILS: "when the error is in a library" reports no failure of the agent's own step.
_STEP_FAILS = (
    r"(?<!no )(?<!not )(?<!nothing )(?:fail(?:s|ed)?|errors out|(?:an|any) error|error occurs|crashes|times out|breaks"
    r"|non-?zero|blocked|blocker|goes wrong|unavailable|unreachable|is (?:missing|invalid)"
    rf"|is (?:down|rejected|denied)|not (?:work|exist|found|succeed|installed|available)|{BREAKDOWN})"
)

ERROR_RECOVERY = Checklist(
    "recovery rule",
    "Say what to do when each step fails.",
    (
        Practice(
            "detection",
            "Detects failure",
            2.5,
            "Name how each step can fail, such as its exit code, and what to do then.",
            (
                do(rf"(?:{CHECK}|read|inspect|watch) ~ (?:exit (?:code|status)|return code|stderr|for {_TROUBLE})"),
                do(ANY, rf"(?:if|when|whenever|^should) ~ {_STEP_FAILS}|{_STEP_FAILS} ?[→:]"),
                do(ANY, rf"(?:on|upon|in case of) (?:\w+ ){{0,2}}(?:failure|error|non-?zero|{BREAKDOWN})"),
                do(r"treat ~ as (?:an? )?(?:failure|error|failed|fatal)"),
                do(rf"(?:catch|detect|trap) (?:\w+ )?{_TROUBLE}"),
            ),
        ),
        Practice(
            "retry",
            "Retries",
            1.5,
            "Say which failures to retry, and how many times.",
            (
                do(
                    r"retry|try again|re-?run|re-dispatch|resend|resubmit|reattempt|back off|try ~ (?:again|once more)",
                    ON_FAILURE,
                ),
                do(r"retry\b.* (?:once|twice|times|up to|at most|transient)"),
                never(r"retry\b.* (?:more than|forever|indefinitely|same|without)"),
                do(r"(?:give up|stop|abort|escalate) ~ after ~ (?:attempts?|tries|retries)"),
                do(r"(?:limit|allow|make) ~ (?:retries|more attempts)"),
            ),
        ),
        Practice(
            "rollback",
            "Rolls back",
            1.5,
            "Say how to undo partial work.",
            (
                do(UNDO, ON_FAILURE),
                do(r"back up|(?:make|take|create|keep|save) ~ (?:backup|snapshot|copy)", "before|first"),
                do(r"(?:undo|revert|roll back|discard) ~ (?:partial|half-\w+|incomplete|failed)"),
            ),
        ),
        Practice(
            "notification",
            "Tells the user",
            2,
            "Have the agent tell the user what failed and why.",
            (
                do(
                    rf"(?:tell|notify|inform|alert|warn|ask|show|let) ~ {USER}|report|escalate|explain|say|ask",
                    ON_FAILURE,
                ),
                do(rf"(?:report|surface|show|explain|escalate|raise) ~ {_TROUBLE} ~ {USER}"),
                do(rf"(?:report|surface|escalate) (?:(?:the|any|every|each|all) )?{_TROUBLE}"),
                do(
                    rf"(?:tell|notify|inform|alert|warn|let) ~ {USER} ~ "
                    rf"(?:{_STEP_FAILS}|went wrong|(?:any|the|every) {_TROUBLE})"
                ),
            ),
        ),
        Practice(
            "no_silence",
            "No silent failures",
            1.5,
            "Forbid ignoring or hiding an error.",
            (
                never(rf"(?:ignore|swallow|hide|suppress|mask|skip|force through) ~ {_TROUBLE}"),
                never(r"\S+ ~ silently|no silent \w+"),
                do(r"fail (?:loudly|visibly)"),
                never(r"\S+", r"(?:never|not) silently"),
            ),
            against=(do(rf"(?:ignore|swallow|hide|suppress) (?:the |any |all )?{_TROUBLE}"),),
        ),
        Practice(
            "safe_state",
            "Stops or falls back",
            2,
            "Name a fallback, or a safe place to stop.",
            (
                do(
                    r"stop|halt|abort|pause|exit|degrade|give up|switch to|leave|\S+ ~ instead|continue with",
                    ON_FAILURE,
                ),
                do(r"fall back (?:to|on)"),
                do(rf"(?:stop|halt|abort) (?:at|on) ~ {_TROUBLE}"),
                never(r"proceed|continue", ON_FAILURE),
            ),
        ),
    ),
)
