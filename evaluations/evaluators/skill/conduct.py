"""Scope Discipline and Idempotency: what a run may touch, and what a second run does."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states

_CHANGE = r"(?:modify|change|edit|touch|alter|delete|remove|rewrite|write|fix|move|rename|update|clean up)"
_BEYOND = (
    r"(?:outside|beyond|unrelated|other|else|adjacent|surrounding|nearby|out[- ]of[- ]scope|not (?:own|create|part))"
)
_UNASKED = r"(?:unrequested|not (?:\w+ )?(?:ask|request)\w*|unless ~ (?:ask|request)\w*|without being asked)"
_ALREADY = r"already (?:exists?|there|present|done|in|has|have|been|\w+ed|run|set)|(?:previous|prior|earlier|last) (?:run|session)s?"
_IF_THERE = rf"{_ALREADY}|(?:if|when|whether|unless) ~ (?<!not )exists?"
_AGAIN = r"(?:twice|again|re-?run\w*|second run|repeated\w*|more than once|multiple times)"

SCOPE_DISCIPLINE = Checklist(
    "scope rule",
    "Say what the skill may change, and what it must leave alone.",
    (
        Practice(
            "boundary",
            "Sets a boundary",
            3,
            "Forbid changes outside the files that the task names.",
            (
                never(rf"{_CHANGE} ~ (?:{_BEYOND}|{_UNASKED})"),
                never(
                    r"(?:modify|change|edit|touch|alter|mutate) ~ (?:files?|code|source|input|original|anything|FILE)"
                ),
                do(rf"{_CHANGE} only|{_CHANGE} ~ only (?:in|inside|within|under)"),
                do(_CHANGE, rf"only {_CHANGE}"),
                do(
                    r"(?:stay|keep|work) ~ (?:within|inside|in scope)|leave ~ (?:alone|untouched|unchanged|as (?:it )?is)"
                ),
                do(r"(?:limit|restrict|confine) ~ (?:changes?|edits?|yourself|work|scope) ~ to"),
                states(r"(?:this|the|your) (?:skill|review|analysis|task) is read-only"),
            ),
        ),
        Practice(
            "needed_files",
            "Only needed files",
            1.5,
            "Allow only the files that the task needs to be created.",
            (
                never(r"(?:create|add|generate|write|leave) ~ (?:extra|new|additional|unnecessary|other|any) ~ files?"),
                never(rf"(?:create|add|generate) ~ files? ~ (?:{_UNASKED}|unless|{_BEYOND})"),
                do(r"(?:create|generate|write) only ~ (?:files?|FILE)"),
                do(r"(?:create|generate) ~ files?", r"only (?:create|generate|if|when)"),
            ),
        ),
        Practice(
            "no_comments",
            "No unasked comments",
            0.5,
            "Forbid comments and docstrings that nobody asked for.",
            (never(r"(?:add|write|insert) ~ (?:comments|docstrings?|documentation|annotations)"),),
        ),
        Practice(
            "no_refactoring",
            "No side refactoring",
            1.5,
            "Forbid refactoring or tidying the code around the change.",
            (
                never(r"refactor|reformat|restructure|reorgani[sz]e|tidy|improve"),
                never(r"(?:no|propose|do|bundle|include|make) ~ (?:refactor\w*|clean-?ups?|improvements)"),
            ),
            against=(
                do(rf"(?:refactor|improve|tidy|clean up|fix) ~ (?:anything|everything|whatever) ~ (?:see|notice)"),
            ),
        ),
        Practice(
            "minimal",
            "Minimal footprint",
            2,
            "Ask for the smallest change that does the job.",
            (
                do(
                    r"(?:make|write|use|keep|prefer|apply|implement) ~ (?:smallest|minimal|simplest) ~ (?:changes?|fix|code)"
                ),
                do(r"keep ~ (?:changes?|diffs?|edits?|footprint|patch) ~ (?:small|minimal|focused|minimum)"),
                do(r"(?:make|change|fix) ~ one ~ at a time"),
                states(r"one (?:change|fix) at a time"),
            ),
        ),
        Practice(
            "no_creep",
            "No unasked features",
            2,
            "Forbid work beyond the request; have the agent mention it instead.",
            (
                never(
                    rf"(?:add|build|implement|introduce|include|do) ~ (?:features?|functionality|extras?|{_UNASKED})"
                ),
                never(r"(?:expand|widen|extend|exceed|go beyond) ~ (?:scope|request|task)|over-?engineer|over-?build"),
                never(r"no ~ (?:scope creep|feature creep|extra features)"),
                do(r"(?:do|implement|build|deliver) (?:only|exactly) ~ (?:ask|request|specifi)\w*"),
                do(r"\S+", r"only ~ (?:if|when) ~ explicitly (?:ask|request)\w*"),
            ),
        ),
    ),
)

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
                do(r"skip|reuse|leave|do nothing|stop|exit", _IF_THERE),
                never(r"(?:redo|repeat|recreate|re-\w+|create|add|run|install)", _ALREADY),
                do(
                    r"(?:create|add|install|append|write) ~ (?:if|unless) ~ (?:not (?:\w+ )?exist|missing|absent|already)"
                ),
                states(rf"(?:this|the) skill is (?:idempotent|safe ~ {_AGAIN})"),
                states(r"(?:re-?running|running (?:it|this|the skill) \w+|a second run) ~ (?:safe|nothing|no-op|same)"),
                do(r"make ~ (?:steps?|runs?) ~ (?:idempotent|safe to (?:re-?run|repeat))"),
            ),
        ),
        Practice(
            "no_conflict",
            "Settles existing output",
            2,
            "Say whether existing output is replaced, updated or kept.",
            (
                do(r"overwrite|replace|update|merge|ask|append|keep", _IF_THERE),
                do(r"(?:overwrite|replace|update|reuse) (?:\S+ ){0,2}(?:existing|previous|old|earlier)|upsert \S+"),
                do(r"(?:update|edit) ~ in place"),
                never(r"overwrite|clobber"),
            ),
        ),
        Practice(
            "detects_prior_run",
            "Detects earlier runs",
            3,
            "Start by checking whether the output or the state of an earlier run is there.",
            (
                do(rf"(?:check|detect|look|see|test|search|determine|verify|read) ~ (?:{_ALREADY})"),
                do(r"(?:check|see|test|determine) (?:if|whether) ~ exists?"),
                do(r"(?:check|look|search|scan) for ~ (?:existing|previous|earlier|prior)|detect ~ existing"),
                do(r"\S+", r"(?:if|when) ~ already (?:exists?|there|present|done|been|run)"),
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
            ),
        ),
        Practice(
            "no_build_up",
            "Leaves nothing to pile up",
            1.5,
            "Have the agent remove temporary files and add no duplicates.",
            (
                do(r"(?:remove|delete|clean up|clear) ~ (?:temp\w*|scratch|stale|leftover|worktrees?|workspace)"),
                never(r"(?:create|add|append|insert|write|open|post) ~ (?:duplicates?|twice|a second|again)"),
            ),
        ),
    ),
)
