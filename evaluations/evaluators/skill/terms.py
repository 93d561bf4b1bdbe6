"""Pieces of pattern that several criteria share."""

# Failures that are named by their symptom.
BREAKDOWN = (
    r"timeouts?|hangs|throws|expire[sd]|corrupt\w*|malformed|refused|conflicts|stuck|no (?:network"
    r"|connection|response)|rate[- ]limit\w*|could not|cannot be"
    r"|not (?:respond|start|load|parse)|(?:http|returns?|status) (?:an? )?[45]\d\d|[45]xx"
)
FAILS = (
    r"(?<!no )(?<!not )(?<!nothing )(?:fail(?:s|ed|ing|ures?)?|errors?|errored|crash(?:es|ed)|times? out"
    r"|timed out|non-?zero|breaks|broken|blocked|blockers?|stuck|missing|unavailable|unreachable|invalid|rejected"
    r"|denied|goes wrong|mismatch|differs?|cannot|unable|is (?:down|red)"
    rf"|not (?:pass|work|match|succeed|exist|found|available|installed|met)|{BREAKDOWN})"
)
# A failure as the condition of an order: "if the build fails", "on error", or "Timeout → retry".
ON_FAILURE = (
    rf"(?:if|when|whenever|on|upon|after|in case|should|for)\b[^|]{{0,90}}\b{FAILS}|{FAILS}(?=[^|]{{0,40}}[→:])"
)
# Any order but one to design or describe something, whose conditions belong to that thing.
ANY = r"(?!design|implement|build|describe|define|recommend|suggest|specify)\S+"
BEFORE = r"before|until|unless|only (?:after|when|once|if)|prior to"
CHECK = (
    r"(?:verify|re-verify|confirm|validate|check|re-check|recheck|double-check|cross-check|spot-check|make sure|ensure)"
)
TESTS = r"(?:tests?|test suite|suite|checks|specs|verifications?|validation|validator|TESTRUN)"
BUILD = r"(?:builds?|compil\w+|lint\w*|type[- ]?check\w*|ci)"
PASSES = (
    r"(?:pass(?:es|ed|ing)?|succeeds?|succeeded|successful\w*|green|clean(?:ly)?|healthy|exits? (?:with )?(?:0|zero)"
    r"|(?:no|zero|without) (?:errors|failures|warnings))"
)
ADVANCE = (
    r"(?:proceed|continue|advance|move (?:on|to|forward)|go (?:on|to|further|past|ahead)|start|begin"
    r"|merge|commit|push|deploy|ship"
    r"|publish|release|finish|implement|deliver|submit|execute|mark|upload|open(?= (?:only )?(?:a"
    r"|the) (?:pr|pull request)))"
)
APPROVAL = r"(?:approv\w+|confirm\w*|consent|permission|sign(?:ed|s)?[- ]off|go-ahead)"
CLAIM = r"(?:claim|declare|mark|report|say|state|call|accept|assume|announce|describe)"
DONE = r"(?:success\w*|done|complet\w+|finished|fixed|pass\w*|works?|working|ready)"
USER = r"(?:users?|humans?|partner|operator|requester|owner|maintainer|caller)"
WRITE = r"(?:write|save|store|record|log|append|persist|export|output|capture|keep|create|generate|produce|emit)"
UNDO = (
    r"(?:revert|roll ?back|undo|restore|discard) \S+|roll ~ back|revert$|roll ?back$"
    r"|(?:delete|remove|clean up) ~ (?:partial|half-\w+|incomplete)|put ~ (?:old|original|previous|backup) ~ back"
    r"|(?:redeploy|reinstate|reset|return|switch back|go back) ~ (?:previous|last good|original|backup)"
)
