"""The rules of ruff that count, the criterion of each, and what to do about it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    criterion: str
    key: str
    label: str
    strength: str
    fixes: dict[str, str]  # By rule codes, or their beginnings, with spaces between.
    cost: float = 0  # Of each finding. With none, findings count against the length of the file.
    ceiling: int = 9


FAMILIES = (
    Family(
        "correctness",
        "errors",
        "Errors",
        "Every name is defined, and ruff finds no statement that must fail.",
        {
            "F821 F822 F823": "define or import the name before it is used",
            "F50 F521 F524 F525 PLE1205 PLE1206 PLE1300 PLE1307": "make the format string match its arguments",
            "F70 F62 PLE0101 PLE0115 PLE0117 PLE0118 PLE1142 B002 B016 B030": "rewrite the statement so that it runs",
        },
        cost=0.3,
        ceiling=4,
    ),
    Family(
        "correctness",
        "likely_bugs",
        "Likely bugs",
        "",
        {
            "F601 F602 F811 B025": "remove or rename the duplicate",
            "F631 F632 F634 PLW0129 PLW0177": "correct the condition, which does not test what it seems to",
            "B006": "default to None and make the value inside the function",
            "B012": "move the jump out of `finally`, where it swallows exceptions",
            "B020 B023": "bind the loop variable to a name of its own",
            "E722": "catch the exceptions that you expect, by name",
            "PLW0133": "raise the exception",
        },
        cost=0.15,
        ceiling=7,
    ),
    Family(
        "security",
        "unsafe_input",
        "Openings for injection",
        "ruff finds no SQL built from strings, no shell injection and no unsafe loading of input.",
        {
            "S608 S610 S611": "pass the values as query parameters",
            "S102 S307": "parse the input, with `json.loads` or `ast.literal_eval`, and do not run it",
            "S602 S604 S605 S609": "pass the command as a list to `subprocess.run`, with no shell",
            "S301 S302 S506": "load the data with `json` or `yaml.safe_load`",
            "S701 S702 S704": "escape what goes into the markup",
            "S201": "turn debug mode off",
            "S202": 'extract with `filter="data"`',
            "S323 S501 S507": "verify the other side's certificate or host key",
        },
        cost=0.4,
        ceiling=4,
    ),
    Family(
        "security",
        "weak_defences",
        "Weak defences",
        "",
        {
            "S103": "give the file narrower permissions",
            "S113": "give the request a timeout",
            "S306": "use `tempfile.mkstemp`",
            "S303 S324": "use SHA-256, or pass `usedforsecurity=False`",
            "S304 S305 S502 S503 S505 S312 S321": "use a current cipher or protocol",
            "S313 S314 S315 S316 S317 S318 S319": "parse untrusted XML with `defusedxml`",
        },
        cost=0.3,
        ceiling=8,
    ),
    Family(
        "performance",
        "slow_idioms",
        "Slow idioms",
        "",
        {
            "PERF101 PERF102": "iterate over only what is needed, without a copy",
            "RUF017": "flatten the lists with `itertools.chain`",
            "B019": "cache outside the method, since this keeps every instance alive",
            "ASYNC210 ASYNC212 ASYNC220 ASYNC221 ASYNC251": "use the asynchronous form of this call",
        },
        cost=0.15,
        ceiling=8,
    ),
    Family(
        "readability",
        "clutter",
        "Unclear names and clutter",
        "ruff finds no unused import or variable, ambiguous name or crowded line.",
        {
            "F401 F841": "remove what is not used",
            "F403": "import the names that are needed",
            "E741 E742 E743": "choose a name that says what it holds",
            "N801": "name the class in CapWords",
            "E101": "indent with spaces only",
            "E401 E701 E702": "put each statement on a line of its own",
            "E711 E713 E714": "write the comparison with `is`, `is not` or `not in`",
        },
    ),
    Family(
        "readability",
        "complexity",
        "Overgrown functions",
        "",
        {"C901 PLR0915": "split the function into smaller ones", "PLR0913": "group the arguments"},
    ),
)
RULES = {code: (family, fix) for family in FAMILIES for codes, fix in family.fixes.items() for code in codes.split()}


def rule(code: str) -> tuple[Family, str] | None:
    return next((RULES[code[:size]] for size in range(len(code), 2, -1) if code[:size] in RULES), None)
