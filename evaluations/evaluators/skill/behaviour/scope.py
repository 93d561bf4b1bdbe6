"""Scope Discipline: what a run may touch."""

from evaluations.evaluators.skill.practices import Checklist, Practice, do, never, states

_CHANGE = r"(?:modify|change|edit|touch|alter|delete|remove|rewrite|write|fix|move|rename|update|upgrade|clean up)"
_BEYOND = (
    r"(?:outside|beyond|unrelated|other|else|adjacent|surrounding|nearby|out[- ]of[- ]scope|not (?:own|create|part))"
)
_UNASKED = (
    r"(?:unrequested|not (?:\w+ )?(?:ask|request)\w*|unless ~ (?:ask|request|need|requir)\w*|without being asked"
    r"|(?:nobody|no one) (?:asked|requested))"
)
_WORK = r"(?:files?|code|source|inputs?|originals?|anything|lines?|FILE)"
_EDITS = r"(?:changes?|fix(?:es)?|diffs?|edits?|patch(?:es)?|footprint|code)"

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
                do(r"stick to ~ (?:task|request\w*|scope|asked)"),
                states(r"out of scope$"),
                do(r"leave ~ (?:alone|untouched|unchanged|as (?:it )?is)"),
                do(r"(?:limit|restrict|confine) ~ (?:changes?|edits?|modifications|yourself|work|scope) ~ to"),
                states(r"(?:this|the|your) (?:skill|review|analysis|task) is read-only"),
                do(r"(?:treat|consider) ~ as (?:read-only|off[- ]limits)"),
                states(r"(?:\S+ ){1,5}(?:is|are) (?:off[- ]limits|out of scope)"),
                do(r"(?:write|work) only (?:to|in|inside|within|under) (?:the|FILE)"),
                never(
                    r"(?:touch|modify|edit|delete) ~ (?:files?|config\w*|director\w+|folders?|modules?|schema|apis?)"
                ),
                do(r"(?:limit|restrict|confine) (?:changes|edits) to"),
                do(r"focus only on ~ (?:files?|diff|code|task|modules?|changes)"),
                never(
                    r"\S+ (?:any )?(?:unrelated|adjacent|surrounding|neighbou?ring"
                    r"|out-of-scope) (?:code|files?|changes|edits)"
                ),
            ),
        ),
        Practice(
            "needed_files",
            "Only needed files",
            1.5,
            "Allow only the files that the task needs to be created.",
            (
                never(
                    r"(?:create|add|generate|write|leave) ~ (?:extra|new|additional|unnecessary|other|any) ~ "
                    r"(?:files?|documentation|docs)"
                ),
                never(rf"(?:create|add|generate) ~ files? ~ (?:{_UNASKED}|unless|{_BEYOND})"),
                do(r"(?:create|generate|write) only ~ (?:files?|FILE)"),
                do(r"(?:create|generate) ~ files? only"),
                do(r"(?:prefer|edit|extend) ~ existing files? ~ (?:over|rather than|instead of)"),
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
                never(r"(?:drive-by|unrelated|opportunistic) (?:clean-?ups?|fixes|changes|edits)"),
                never(rf"(?:rename|clean up|rewrite|fix) ~ (?:{_BEYOND}|{_UNASKED})"),
                do(r"(?:keep|preserve) ~ existing ~ (?:formatting|structure|names)"),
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
                do(r"(?:change|edit|touch|modify) (?:as (?:little|few)|only ~ (?:necessary|needed|required))"),
                do(rf"minimi[sz]e ~ (?:{_EDITS}|files)"),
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
                do(r"(?:do|implement|build|deliver|change|fix) \S+", r"nothing (?:more|else)"),
                do(r"(?:ask|check|confirm) ~ before (?:expand|widen|extend|go)\w* ~ (?:scope|task|request)"),
                do(r"mention|report|note|flag|list", r"(?:not|never|instead of|rather than|without) fix(?:ing)?"),
                never(r"no (?:new|extra|additional) (?:features|dependencies|abstractions)"),
                never(rf"(?:make|create|generate) ~ {_UNASKED}"),
            ),
        ),
    ),
)
