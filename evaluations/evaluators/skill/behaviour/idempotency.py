"""Idempotency: what a second run does."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states
from evaluations.evaluators.skill.terms import ANY

_ALREADY = (
    r"already (?:exists?|there|present|done|in|has|have|been|\w+ed|run|set|sent|built|written|lists"
    r"|contains|holds|includes)"
    r"|(?:previous|prior|earlier|last|partial|interrupted) (?:run|session)s?"
)
_THERE = r"(?<!not )(?:exists?|is present|there is one|up[- ]to[- ]date|done before)"
_IF_THERE = rf"{_ALREADY}|(?:if|when|whether|unless) ~ {_THERE}"
_LOOK = r"(?:check|detect|look|see|test|search|determine|verify|find out)"
_NOT_ANOTHER = r"(?:rather than|instead of) (?:append\w*|duplicating|\w+ing (?:a (?:new|second|duplicate)|another))"
_AT_THE_END = r"afterwards?|after yourself|on exit|at the end|when (?:you (?:finish|are done)|done|finished)"
_REPLACE = r"overwrite|regenerate|(?:replace|rewrite|update|edit|reuse) ~ (?:existing|open|old|files?|outputs?|FILE)"
_HARMLESS = r"(?:(?<!not )safe|nothing|no-op|same|(?:not|never) ~ duplicates?)"
_AGAIN = r"(?:twice|again|re-?run\w*|second run|repeated\w*|more than once|multiple times)"

IDEMPOTENCY = Checklist(
    "re-run rule",
    "Say what happens when the skill is run a second time.",
    (
        Practice(
            "safe_twice",
            "Does no work twice",
            2.5,
            "Tell the agent to skip work that is already done.",
            (
                do(r"skip|reuse|leave|stop|exit", _IF_THERE),
                never(r"(?:do|change) anything", _IF_THERE),
                do(r"skip ~ (?:completed|finished|processed|existing|unchanged)"),
                do(r"(?:send|use|pass|include) ~ idempotency keys?"),
                states(rf"it (?:is|must be|should be) safe ~ {_AGAIN}"),
                never(r"(?:redo|repeat|recreate|reinstall|re-\w+|create|add|run|install)", _ALREADY),
                do(r"(?:create|add|install|download|build|generate) ~ only ~ (?:if|when) ~ (?:missing|absent)"),
                do(r"(?:create|add|install|append|write) ~ (?:if|unless) ~ (?:not (?:\w+ )?exist|absent|already)"),
                states(
                    r"(?:this|the|every|each) (?:skill|script|step|job|command) (?:is|must be"
                    rf"|should be) (?:idempotent|safe ~ {_AGAIN})"
                ),
                states(rf"(?:re-?running|running ~ {_AGAIN}|(?:a|the) (?:second run|re-?run)) ~ {_HARMLESS}"),
                do(r"make ~ (?:steps?|runs?) ~ (?:idempotent|safe to (?:re-?run|repeat))"),
                do(r"(?:use|run|create) ~ GUARDED"),
                do(r"\S+", r"so (?:that )?(?:a |the )?(?:re-?run\w*|second run) ~ (?:no|not|never|nothing|safe)"),
            ),
        ),
        Practice(
            "no_conflict",
            "Settles existing output",
            2,
            "Say whether existing output is replaced, updated or kept.",
            (
                do(r"overwrite|replace|update|merge|ask|append|keep", _IF_THERE),
                do(
                    r"(?:overwrite|replace|update|edit|reuse) (?:\S+ ){0,2}(?:existing|previous|old"
                    r"|earlier)|upsert \S+|use ~ upserts?"
                ),
                do(r"(?:update|edit|replace|rewrite) ~ in place"),
                never(r"overwrite|clobber"),
                do(r"overwrite ~ (?:outputs?|files?|reports?|FILE|earlier|previous)"),
                do(_REPLACE, _NOT_ANOTHER),
                do(r"(?:use|keep) (?:it|that one)", _IF_THERE),
            ),
        ),
        Practice(
            "detects_prior_run",
            "Detects earlier runs",
            3,
            "Start by checking whether the output or the state of an earlier run is there.",
            (
                do(rf"(?:{_LOOK}|read) ~ (?:{_ALREADY})"),
                do(r"(?:check|see|test|determine) (?:if|whether) ~ exists?"),
                do(r"(?:check|look|search|scan) for ~ (?:existing|previous|earlier|prior)|detect ~ existing"),
                do(ANY, r"(?:if|when) ~ already (?:exists?|there|present|done|been|run)"),
                do(rf"{_LOOK} (?:for|if|whether) ~ before (?:creat|open|add|post|fil|insert|send)ing"),
                do(r"skip|reuse", rf"(?:if|when) ~ {_THERE}"),
            ),
        ),
        Practice(
            "re_entry",
            "Resumes cleanly",
            1.5,
            "Say how an interrupted run picks up where it stopped.",
            (
                do(r"(?:resume|continue|restart|pick up) ~ (?:last|first|where|checkpoint|saved|unfinished)"),
                do(r"write ~ (?:atomically|temp\w* ~ rename)"),
                do(
                    r"(?:save|record|write|track) ~ (?:state|progress|checkpoints?)",
                    r"resum\w+|re-?run\w*|interrupt\w+",
                ),
            ),
        ),
        Practice(
            "no_build_up",
            "Leaves nothing to pile up",
            1.5,
            "Have the agent remove temporary files and add no duplicates.",
            (
                do(
                    r"(?:remove|delete|clean up|clear|wipe|purge|discard) ~ "
                    r"(?:temp|temporary|tmp|scratch|stale|leftovers?|intermediate|worktrees?|workspace)"
                ),
                never(
                    r"(?:create|add|append|insert|write|open|post|send|import|apply) ~ "
                    r"(?:duplicates?(?! words)|twice|a second|again)"
                ),
                do(_REPLACE, _NOT_ANOTHER),
                do(
                    r"(?:clean up|tear down) \S+|(?:remove|delete) ~ (?:files?|director\w+|folders?|FILE)",
                    _AT_THE_END,
                ),
                do(r"(?:deduplicate|dedupe) ~ before"),
                do(
                    r"(?:remove|delete|clear|wipe) ~ (?:old|previous|earlier) ~ "
                    r"(?:artifacts?|outputs?|files?|results?|builds?)"
                ),
                do(r"start (?:from|with) ~ (?:empty|clean|fresh) ~ (?:director\w+|folders?)"),
            ),
        ),
    ),
)
