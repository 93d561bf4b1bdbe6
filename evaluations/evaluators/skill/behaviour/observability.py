"""Observability: what a run leaves to review."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, states
from evaluations.evaluators.skill.terms import USER, WRITE

_SHOW = r"(?:show|print|display|report|include|present|paste|attach|quote|list|give|provide|post|return|summari[sz]e)"
_RUN = r"(?:command|test|build|script|error|verification)"
_TRAIL = r"(?:audit (?:trail|log)|ledger|journal|(?:a|the) (?:\w+ ){0,2}logs?|changelog entry)"
_DOCUMENT = r"(?:report|summary|file|FILE|document|doc|plan|spec|log|artifacts?)"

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
                do(rf"(?!append to the file){WRITE} ~ (?:to|in|into|at|under|as) (?:\S+ ){{0,3}}{_DOCUMENT}"),
                do(
                    r"(?:write|save|generate|produce|output|emit|present|deliver|return|print) ~ "
                    r"(?:report|summary|FILE)"
                ),
                states(r"(?:\S+ ){0,3}(?:reports?|results?|outputs?) (?:must be|is|are) (?:saved|written) (?:to|in)"),
                do(r"(?:end|finish|close|conclude) with ~ (?:summary|report)"),
            ),
        ),
        Practice(
            "diffs",
            "Shows what changed",
            1.5,
            "Ask for a diff, or for the state before and after.",
            (
                do(
                    rf"(?:{_SHOW}|{WRITE}|compare) ~ "
                    r"(?:diffs?|DIFF|before(?: and |/|-and-)after|what (?:was |you )?changed)"
                ),
                do(r"(?:summari[sz]e|list) ~ changes|(?:end|finish|close) with ~ (?:changed|changes)"),
                do(r"(?:take|measure) ~ before and after"),
                do(
                    rf"{_SHOW} ~ (?:files? (?:you |were )?(?:changed|modified|touched|created)"
                    r"|(?:changed|modified) files)"
                ),
                do(rf"{_SHOW} ~ old and new"),
                do(rf"{_SHOW} ~ (?:what you did|(?:every|each) file (?:that )?you)"),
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
                do(
                    r"(?:save|log|keep|store|redirect|pipe|tee|write) (?:its|their|the"
                    r"|all) (?:\w+ )?output (?:to|in|into|under)"
                ),
                do(r"(?:run|pipe|use|redirect) ~ CAPTURE"),
            ),
        ),
        Practice(
            "progress",
            "Reports progress",
            2,
            "Have the agent say which step it is on as it goes.",
            (
                do(rf"(?:{_SHOW}|update|track|log|record) (?:\S+ ){{0,3}}(?:progress|status)|announce"),
                do(r"(?:tell|say|state) ~ (?:which|current) (?:step|phase|stage)"),
                do(
                    rf"{_SHOW}|tell|say|explain|update",
                    r"(?:after|before|at) (?:each|every) (?:\w+ )?(?:step|phase|task|stage|batch|file)",
                ),
                do(
                    r"(?:create|update|keep|tick off|check off) ~ (?:todos?|task list)|mark ~ "
                    r"(?:in.progress|completed?|done)"
                ),
                do(rf"keep ~ {USER} (?:informed|updated|posted)"),
                do(rf"{_SHOW}|tell|say", r"as you go|(?:done|processed|completed) so far"),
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
                do(rf"(?:note|record|log|include) ~ (?:commit (?:hash|sha)|versions|parameters) ~ in ~ {_DOCUMENT}"),
                do(r"(?:append|write|add) (?:each|every) (?:decision|action|command|change)"),
                do(rf"{_SHOW} ~ (?:commands|steps|actions) (?:that )?you (?:ran|took|used)"),
                do(r"(?:log|record|document) (?:which|how|when|who)"),
            ),
        ),
    ),
)
