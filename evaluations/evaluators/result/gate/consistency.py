"""Whether the methods that the text states are those that the code calls."""

import re
import sys
from collections.abc import Iterator

from evaluations.evaluators.result.findings import FAIL, NOT_APPLICABLE, PASS, UNVERIFIED, Finding, listed
from evaluations.evaluators.result.package.contents import Package, base
from evaluations.evaluators.result.writeup.methods import LIBRARIES, METHODS, Method
from evaluations.evaluators.result.writeup.prose import Sentence
from evaluations.evaluators.result.writeup.stance import clauses, stating
from evaluations.evaluators.result.writeup.statistics import plain

_USED = re.compile(
    r"\b(?:used?|using|applied|computed|calculated|performed|ran|run|fitted|conducted|(?:test|assess|check|confirm"
    r"|correct|adjust|compar|verifi|estimat)ed|agree[sd]|gave|showed)\b|^(?:method|test)s?:|[=<] ?-?[\d.]",
    re.I,
)
_DESCRIBES = re.compile(
    r"\b(?:method\w*|approach|procedure|comput\w+|calculat\w+|estimat\w+|fitted|aggregat\w+|grouped|averaged|summed"
    r"|counted|compared|we used|searched|screened|regress\w+|divided)\b",
    re.I,
)
# Calls that could serve a method, but are too general to be taken for a rival of another.
_GENERAL = re.compile(r"fit|solve|p?inv|sample|shuffle|combinations|train|summary|ols|g?lm|linregress|p\.adjust")


def stated(package: Package) -> dict[Method, list[Sentence]]:
    return {method: sentences for method in METHODS if (sentences := stating(method.pattern, package.sentences))}


def has_methodology(package: Package) -> bool:
    prose = [s for s in package.sentences if s.file not in package.results or "method" in f"{s.section} {s.text}"]
    if any(stating(method.pattern, prose) for method in METHODS):
        return True
    described = [s for s in prose if _DESCRIBES.search(f"{s.section} {s.text}") or "method" in s.file.lower()]
    return sum(len(s.text) for s in (described if package.is_english else prose)) >= 40


def check(package: Package) -> Iterator[Finding]:
    if not has_methodology(package):
        yield Finding(UNVERIFIED, "Nothing describes how the results were got.", "no_methodology", package.main_page)
    methods = stated(package)
    for script in package.scripts:
        if script.error:
            yield Finding(UNVERIFIED, f"It is not valid Python ({script.error}).", "broken_code", script.path)
    if not package.scripts:
        yield Finding(NOT_APPLICABLE, "There is nothing to compare the stated methods with.")
        return
    done = [method for method in methods if is_called(package, method)]
    for method, sentences in methods.items():
        if method not in done and (finding := _uncalled(package, method, sentences, methods, done)):
            yield finding
    yield from _labels(package)
    if done:
        yield Finding(PASS, f"The code calls what the text states: {listed(method.title for method in done)}.")
    elif not methods:
        yield Finding(NOT_APPLICABLE, "The text names no method that the rules know.")


def is_called(package: Package, method: Method) -> bool:
    if method.title == "Welch's t-test" and package.calling(r"t\.test:var\.equal=true"):
        return len(package.calling(r"t\.test")) > len(package.calling(r"t\.test:var\.equal=true"))
    if method.title == "Spearman correlation" and package.calling(r"rank|rankdata") and _correlates(package):
        return True
    calls = package.calling(method.calls)
    return bool(calls) and not (set(calls) == {"fit"} and _rivals(package, method))


def _correlates(package: Package) -> bool:
    return bool(package.calling(METHODS[0].calls))


def _rivals(package: Package, method: Method) -> list[Method]:
    peers = [peer for peer in METHODS if peer.family == method.family and peer is not method]
    return [peer for peer in peers if any(not _GENERAL.fullmatch(call) for call in package.calling(peer.calls))]


def _by_hand(package: Package, method: Method) -> bool:
    if not method.by_hand or not any(script.calculates for script in package.scripts):
        return False
    labels = " ".join(plain(text) for script in package.scripts for text in script.names | script.strings)
    is_labelled = any(len(label) > 3 for label in re.findall(rf"\b(?:{method.by_hand})\b", labels))
    return is_labelled or package.naming(method.by_hand)


def _uncalled(
    package: Package, method: Method, said: list[Sentence], methods: dict[Method, list[Sentence]], done: list[Method]
) -> Finding | None:
    used = [sentence for sentence in said if _says_used(method, sentence)]
    if any(peer.family == method.family for peer in done) and not package.is_english:
        return None  # Whether it is denied cannot be read.
    is_variant = method.title in ("Welch's t-test", "a paired t-test")
    beside = {sentence.file for peer in done if peer.family == method.family for sentence in methods[peer]}
    if not used and not is_variant and all(sentence.file in beside for sentence in said):
        return None  # It is only discussed, beside the one that was used.
    sentence = (used or said)[0]
    rivals = [rival for rival in _rivals(package, method) if rival not in methods or is_variant]
    if done and not used and not rivals:
        return None
    defined = any(method.pattern.search(plain(name)) for script in package.scripts for name in script.functions)
    if not rivals and (defined or _by_hand(package, method)):
        return Finding(PASS, f"The code works out {method.title} itself; its formula is not checked.")
    if rivals:
        calls = listed(call for rival in rivals for call in package.calling(rival.calls))
        text, outcome = f"The text states {method.title}, but the code uses {rivals[0].title} ({calls}).", FAIL
    else:
        may_hide = not is_transparent(package) or (method.by_hand and not done and _has_formula(package))
        text = f"The text states {method.title}, which {'was not found in' if may_hide else 'is not in'} the code."
        outcome = UNVERIFIED if may_hide or not package.is_english else FAIL
    return Finding(outcome, text, "method_mismatch", sentence.file, sentence.line)


def _says_used(method: Method, sentence: Sentence) -> bool:
    # As opposed to a remark about the method. An item of a list, with no verb, says so too.
    is_remark = re.search(r"\b(?:is|are|was|were|we|it|has|have)\b", sentence.text, re.I)
    is_item = not is_remark and re.search(r"method|analysis|tests?\b", sentence.section, re.I)
    means = re.compile(rf"\b(?:by|with|via|from) (?:an? |the )?(?:[\w-]+ )?(?:{method.words})", re.I)
    return bool(is_item) or any(_USED.search(c) or means.search(c) for c in clauses(method.pattern, sentence))


def _has_formula(package: Package) -> bool:
    return any(script.calculates for script in package.scripts) and bool(package.calling(r"sqrt|sum|dot|std"))


def is_transparent(package: Package) -> bool:
    """Return whether every library is known, so that a method which is not called by name is not there."""
    name_parts = {part for path in package.files for part in base(path).split(".")[:1] + path.lower().split("/")}
    known = LIBRARIES | set(sys.stdlib_module_names) | name_parts
    return package.code_is_known and all(
        name.lower() in known or name in known for s in package.scripts for name in s.libraries
    )


def _labels(package: Package) -> Iterator[Finding]:
    # A result may name its method, as `pearson_r` does.
    labels = {claim.label: claim for claim in package.claims if not claim.sentence}
    for method in METHODS:
        claim = next((c for label, c in labels.items() if method.pattern.search(label.replace("_", " "))), None)
        if claim and not is_called(package, method):
            rivals = _rivals(package, method)
            if is_transparent(package) and (rivals or not method.by_hand or not _by_hand(package, method)):
                uses = f"uses {rivals[0].title}" if rivals else "does not use it"
                text = f"The result “{claim.label[:80]}” names {method.title}, but the code {uses}."
                yield Finding(FAIL, text, "method_mismatch", claim.file, claim.line)
