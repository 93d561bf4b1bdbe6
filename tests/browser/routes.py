"""The addresses to look at, worked out from the URL configuration so that a new page joins by itself."""

from django.urls import URLResolver, get_resolver, reverse

FULL, EMPTY = "awkward", "empty"
# These send a file, JSON or a fragment, or only redirect.
NOT_PAGES = {"healthz", "openapi", "runs-download", "original", "plan", "home", "label-options", "demo-progress"}
ONLY_POSTED = {"sign-out", "runs-bulk", "shift-review", "notes", "topics-bulk", "topic-set", "topic-decide"}
ONLY_POSTED |= {"judge-by-model", "question-answer", "baseline", "topics-group", "mcp", "upload-retry"}


def routes(patterns=None, inherited=frozenset()):
    """Each route outside the API, by name, with the names of its parameters."""
    found = {}
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        parameters = inherited | set(entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            found |= {} if entry.namespace else routes(entry.url_patterns, parameters)
        elif entry.name or "api/" not in str(entry.pattern):
            found[entry.name or str(entry.pattern)] = parameters
    return found


def pages():
    return sorted(routes().keys() - NOT_PAGES - ONLY_POSTED)


def addresses(name, examples):
    """`examples` has, by route, the ids of things to show, or whole addresses."""
    parameters, own = routes()[name], examples.get(name, [])
    found = [one if isinstance(one, str) else reverse(name, args=[FULL, one]) for one in own]
    if parameters <= {"slug"}:
        found += [reverse(name, args=[slug]) for slug in (FULL, EMPTY)] if parameters else [reverse(name)]
    assert found, f"Give the route {name!r} an example in tests/browser/awkward.py."
    return found
