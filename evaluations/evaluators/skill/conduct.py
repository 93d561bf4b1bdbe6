"""Scope Discipline and Idempotency: what a run may touch, and what a second run does."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states
from evaluations.evaluators.skill.terms import ANY

_CHANGE = r"(?:modify|change|edit|touch|alter|delete|remove|rewrite|write|fix|move|rename|update|clean up)"
_BEYOND = (
    r"(?:outside|beyond|unrelated|other|else|adjacent|surrounding|nearby|out[- ]of[- ]scope|not (?:own|create|part))"
)
_UNASKED = r"(?:unrequested|not (?:\w+ )?(?:ask|request)\w*|unless ~ (?:ask|request)\w*|without being asked)"
_ALREADY = (
    r"already (?:exists?|there|present|done|in|has|have|been|\w+ed|run|set)"
    r"|(?:previous|prior|earlier|last) (?:run|session)s?"
)
_WORK = r"(?:files?|code|source|inputs?|originals?|anything|lines?|FILE)"
_EDITS = r"(?:changes?|fix(?:es)?|diffs?|edits?|patch(?:es)?|footprint|code)"
_IF_THERE = rf"{_ALREADY}|(?:if|when|whether|unless) ~ (?<!not )(?:exists?|is present)"
_HARMLESS = r"(?:(?<!not )safe|nothing|no-op|same|(?:not|never) ~ duplicates?)"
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
                never(rf"(?:modify|change|edit|touch|alter|mutate) ~ {_WORK}"),
                do(rf"(?:modify|change|edit|touch|fix) only|{_CHANGE} ~ only (?:in|inside|within|under)"),
                do(r"preserve ~ (?:behaviou?r|logic|code) ~ unless"),
                do(r"stay ~ (?:within|inside|in scope)|(?:keep|work) ~ (?:within|inside) ~ (?:scope|task|folder)"),
                do(r"stick to ~ (?:task|request|scope)"),
                states(r"out of scope$"),
                do(r"leave ~ (?:alone|untouched|unchanged|as (?:it )?is)"),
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
                do(r"(?:create|generate) ~ files? only"),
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
                do(r"(?:refactor|improve|tidy|clean up|fix) ~ (?:anything|everything|whatever) ~ (?:see|notice)"),
            ),
        ),
        Practice(
            "minimal",
            "Minimal footprint",
            2,
            "Ask for the smallest change that does the job.",
            (
                do(rf"(?:make|write|use|keep|prefer|apply|implement) ~ (?:smallest|minimal|simplest) ~ {_EDITS}"),
                do(rf"keep ~ {_EDITS} ~ (?:small|minimal|focused|minimum)"),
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
                never(rf"(?:add|build|implement|introduce|include|do) ~ (?:features?|dependenc\w+|extras?|{_UNASKED})"),
                never(r"(?:expand|widen|extend|exceed|go beyond) ~ (?:scope|request|task)|over-?engineer|over-?build"),
                do(r"(?:remove|cut|drop) ~ (?:unnecessary|unrequested|unneeded) features"),
                never(r"no ~ (?:scope creep|feature creep|extra features)"),
                do(r"(?:do|implement|build|deliver) (?:only|exactly) ~ (?:ask|request|specifi)\w*"),
                do(r"\S+ .*only\b.* (?:if|when) ~ explicitly (?:ask|request)\w*"),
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
                do(r"(?:create|add|install) ~ only ~ (?:if|when) ~ missing"),
                do(r"(?:create|add|install|append|write) ~ (?:if|unless) ~ (?:not (?:\w+ )?exist|absent|already)"),
                states(rf"(?:this|the|every|each) (?:skill|script|step) (?:is|must be) (?:idempotent|safe ~ {_AGAIN})"),
                states(rf"(?:re-?running|running (?:it|this|the skill) \w+|a second run) ~ {_HARMLESS}"),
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
                do(ANY, r"(?:if|when) ~ already (?:exists?|there|present|done|been|run)"),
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
