"""Error Recovery and Observability: what happens when a step fails, and what a run leaves to review."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states
from evaluations.evaluators.skill.terms import ANY, CHECK, ON_FAILURE, UNDO, USER, WRITE

_TROUBLE = r"(?:errors?|failures?|exceptions?|warnings?|problems?|blockers?)"
# Narrower than FAILS: "when the error is in a library" reports no failure of the agent's own step.
_STEP_FAILS = (
    r"(?<!no )(?<!not )(?<!nothing )(?:fail(?:s|ed)?|errors out|(?:an|any) error|error occurs|crashes|times out|breaks"
    r"|non-?zero|blocked|blocker|goes wrong|unavailable|unreachable|is (?:missing|invalid)"
    r"|is down|not (?:work|exist|found|succeed))"
)
_SHOW = r"(?:show|print|display|report|include|present|paste|attach|quote|list|give|provide|post|return|summari[sz]e)"
_RUN = r"(?:command|test|build|script|error|verification)"
_TRAIL = r"(?:audit (?:trail|log)|ledger|journal|(?:a|the) (?:\w+ ){0,2}log)"
_DOCUMENT = r"(?:report|summary|file|FILE|document|doc|plan|spec|log|artifacts?)"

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
                do(ANY, rf"(?:if|when|whenever) ~ {_STEP_FAILS}|on (?:\w+ )?(?:failure|error)"),
            ),
        ),
        Practice(
            "retry",
            "Retries",
            1.5,
            "Say which failures to retry, and how many times.",
            (
                do(r"retry|try again|re-?run|re-dispatch|try ~ (?:again|once more)", ON_FAILURE),
                do(r"retry\b.* (?:once|twice|times|up to|at most|transient)"),
                never(r"retry\b.* (?:more than|forever|indefinitely|same|without)"),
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
            ),
        ),
        Practice(
            "notification",
            "Tells the user",
            2,
            "Have the agent tell the user what failed and why.",
            (
                do(rf"(?:tell|notify|inform|alert|warn|ask) ~ {USER}|report|escalate|explain|say|ask", ON_FAILURE),
                do(rf"(?:report|surface|show|explain|escalate|raise) ~ {_TROUBLE} ~ {USER}"),
                do(rf"(?:report|surface) (?:the|any|every|each|all) {_TROUBLE}"),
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
                do(r"stop|halt|abort|pause|exit|degrade|switch to|leave|\S+ ~ instead|continue with", ON_FAILURE),
                do(r"fall back (?:to|on)"),
                never(r"proceed|continue", ON_FAILURE),
            ),
        ),
    ),
)

OBSERVABILITY = Checklist(
    "reporting rule",
    "Say what the run must leave behind for someone to review.",
    (
        Practice(
            "artifacts",
            "Writes artifacts",
            3,
            "Name the file or report that the run produces.",
            (
                do(rf"{WRITE} ~ (?:to|in|into|at|under|as) (?:\S+ ){{0,3}}{_DOCUMENT}"),
                do(r"(?:write|save|generate|produce|output|emit|present|deliver|return) ~ (?:report|summary|FILE)"),
                states(r"(?:\S+ ){0,3}(?:reports?|results?|outputs?) (?:must be|is|are) (?:saved|written) (?:to|in)"),
            ),
        ),
        Practice(
            "diffs",
            "Shows what changed",
            1.5,
            "Ask for a diff, or for the state before and after.",
            (
                do(
                    rf"(?:{_SHOW}|{WRITE}|compare) ~ (?:diffs?|before(?: and |/|-and-)after|what (?:was |you )?changed)"
                ),
                do(r"(?:summari[sz]e|list) ~ changes|(?:end|finish) with ~ (?:what changed|changes)"),
                do(r"(?:take|measure) ~ before and after"),
                do(rf"{_SHOW} ~ (?:files? (?:you )?(?:changed|modified|touched)|(?:changed|modified) files)"),
            ),
        ),
        Practice(
            "command_output",
            "Captures output",
            1.5,
            "Have the agent keep the output of the commands it runs.",
            (
                do(rf"(?:{_SHOW}|capture|save|record|log|keep|redirect) ~ (?:stdout|stderr|exit (?:code|status)\w*)"),
                do(rf"(?:{_SHOW}|{WRITE}) ~ (?:{_RUN}(?:'s)? (?:output|results)|output of)"),
                do(r"(?:capture|paste|quote|attach|record) ~ output"),
            ),
        ),
        Practice(
            "progress",
            "Reports progress",
            2,
            "Have the agent say which step it is on as it goes.",
            (
                do(rf"(?:{_SHOW}|update|track|log|record) (?:\S+ ){{0,3}}(?:progress|status)|announce"),
                do(r"(?:tell|say|state) ~ (?:which|current) (?:step|phase)"),
                do(rf"{_SHOW}|tell|say|update", r"(?:after|before|at) (?:each|every) (?:step|phase|task|stage|batch)"),
                do(r"(?:create|update|keep) ~ (?:todos?|task list)|mark ~ (?:in.progress|completed?|done)"),
            ),
        ),
        Practice(
            "audit_trail",
            "Keeps a trail",
            2,
            "Have the agent record each action and decision, with its reason.",
            (
                do(r"(?:log|record|document|note) ~ (?:decisions?|actions?|attempts?|commands?|reasons?|why)"),
                do(r"(?:log|record) (?:each|every|all|what)"),
                do(rf"(?:{WRITE}|show|maintain|add|note) ~ {_TRAIL}"),
            ),
        ),
    ),
)
