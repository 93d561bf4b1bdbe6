"""Prose that says something other than the results do."""

import re
from collections import defaultdict
from collections.abc import Iterator

from evaluations.evaluators.result.findings import FAIL, Finding, listed
from evaluations.evaluators.result.package.contents import Package
from evaluations.evaluators.result.writeup.claims import Claim
from evaluations.evaluators.result.writeup.methods import METHODS
from evaluations.evaluators.result.writeup.prose import Sentence, words
from evaluations.evaluators.result.writeup.stance import stating
from evaluations.evaluators.result.writeup.statistics import INTERVAL, TESTS, N, P, R, Statistic, plain
from evaluations.text.numbers import NUMBER, parse

_ASIDE = re.compile(
    r"\b(?:normal\w*|shapiro|levene|variances?|residuals?|sensitivity|robustness|without"
    r"|excluding|after|subgroup|unadjusted|crude"
    r"|train\w*|baseline|fold|adjust\w+|partial|interaction|balance\w*)\b",
    re.I,
)
_SIGNIFICANT = re.compile(r"(?<![\w-])significant(?:ly)?\b", re.I)


def check(package: Package) -> Iterator[Finding]:
    tabled = [c for c in package.claims if not c.sentence or c.sentence.printed or c.file in package.results]
    text_claims = [c for c in package.claims if c.sentence and not c.sentence.printed and c.file not in package.results]
    filed = [claim for claim in tabled if claim.file in package.results]
    kinds: dict[Statistic | None, list[Claim]] = defaultdict(list)
    for claim in tabled:
        kinds[claim.statistic].append(claim)
    for claim in text_claims[:500]:
        is_new = claim.statistic not in (None, N) and not is_quoted(claim, tabled)
        if is_new and (rivals := _rivals(package, claim, kinds[claim.statistic], text_claims)):
            yield _finding(claim, rivals)
    by_label: dict[str, list[Claim]] = defaultdict(list)
    for claim in filed:
        by_label[plain(claim.label)].append(claim)
    for claim in tabled:
        if claim.file in package.results or claim.statistic is N:
            continue
        same = by_label.get(plain(claim.label))
        # A table may word a label its own way, which matters little where the results have one such number.
        if not same and claim.statistic and not claim.statistic.common and len(kinds[claim.statistic]) == 2:
            same = [other for other in filed if other.statistic is claim.statistic and not _ASIDE.search(claim.label)]
        if same and not is_quoted(claim, filed):
            yield _finding(claim, same)
    yield from _by_name(package, tabled)
    if package.is_english:
        yield from _conclusions(package, text_claims, kinds)


def _finding(claim: Claim, rivals: list[Claim]) -> Finding:
    text = f"The text says {claim}, but {rivals[0].file} has {listed(map(str, rivals), 3)}."
    return Finding(FAIL, text, "contradiction", claim.file, claim.line)


def is_quoted(claim: Claim, results: list[Claim]) -> bool:
    number = claim.number
    pool = [r for r in results if not number.bound or r.statistic is claim.statistic]
    return any(reading.agrees(result.number) for result in pool for reading in claim.readings)


def _rivals(package: Package, claim: Claim, same: list[Claim], said: list[Claim]) -> list[Claim]:
    """Return the results that a number in the text must be one of, unless it is a further one that the code prints."""
    kind, text = claim.statistic, claim.sentence.text if claim.sentence else ""
    if not same or not kind:
        return []
    peers = [other for other in said if other.statistic is kind]
    unquoted = [result for result in same if not any(is_quoted(peer, [result]) for peer in peers)]
    if kind is INTERVAL:
        return unquoted if len(same) == 2 and len(peers) == 2 else []
    if kind.common:
        return [r for r in unquoted if len(words(r.label)) > 1 and words(r.label) <= words(text)]
    makers = [call for call in package.calling(kind.calls) if ":" not in call]
    looped = any(call in script.repeated for script in package.scripts for call in makers)
    gives_one = all(re.fullmatch(rf"{TESTS}|\w+_score|shapiro|levene", call) for call in makers)
    if makers and gives_one and not looped and len(makers) <= len({result.number.value for result in same}):
        return same
    labels = " ".join(result.label for result in same).replace("_", " ")
    checks = [m for m in METHODS if m.family in ("normality", "variance") and not m.pattern.search(labels)]
    named = [m for m in METHODS if m.pattern.search(text) and m.family in ("correlation", "comparison")]
    is_other = named and len(makers) > 1 and not any(m.pattern.search(labels) for m in named) and len(peers) > 1
    if _ASIDE.search(text) or is_other or any(m.pattern.search(text) for m in checks):
        return []
    return unquoted


def _by_name(package: Package, tabled: list[Claim]) -> Iterator[Finding]:
    # A result's own name followed by another number, as in "the conversion rate was 14.2%".
    names = {plain(c.label): c for c in tabled if c.statistic is not N and len(plain(c.label).split()) > 1}
    prose = [
        s for s in package.sentences if s.file not in package.results and not s.in_table and not _ASIDE.search(s.text)
    ]
    for name, result in list(names.items())[:100]:
        pattern = re.compile(rf"\b{'[ _-]'.join(name.split())}`?(?: (?:was|is|of|=)|:) ", re.I)
        for sentence in prose:
            if (match := pattern.search(sentence.text)) and (number := NUMBER.match(sentence.text, match.end())):
                claim = Claim(name, parse(number), sentence.file, sentence.line)
                is_scaled = re.match(r" ?(?:[kKM]\b|million|thousand|billion)", sentence.text[number.end() :])
                if not claim.number.bound and not is_scaled and not result.statistic and not is_quoted(claim, tabled):
                    yield _finding(claim, [result])


def _conclusions(package: Package, said: list[Claim], kinds: dict[Statistic | None, list[Claim]]) -> Iterator[Finding]:
    by_sentence: dict[Sentence, list[Claim]] = defaultdict(list)
    for claim in said:
        if claim.sentence and claim.statistic is P:
            by_sentence[claim.sentence].append(claim)
    for sentence in stating(_SIGNIFICANT, by_sentence):
        values = by_sentence[sentence]
        is_hedged = re.search(r"\b(?:not|no|none|non|clinically|practically|whether)\b|n't", sentence.text, re.I)
        is_large = all(0.1 < claim.number.value <= 1 and not claim.number.bound for claim in values)
        if is_large and not is_hedged and not _ASIDE.search(sentence.text):
            text = f"The text calls {values[0]} significant."
            yield Finding(FAIL, text, "contradiction", sentence.file, sentence.line)
    correlations = kinds[R] + [claim for claim in said if claim.statistic is R]
    for word, sign in (("negative", 1), ("positive", -1)):
        if correlations and all(claim.number.value * sign > 0 for claim in correlations):
            pattern = re.compile(
                rf"\b(?:is|was|are|were|found|shows?|showed)\b[\w ,]{{0,30}}\b{word}(?:ly)? correlat", re.I
            )
            for sentence in stating(pattern, package.sentences):
                text = f"The text calls the correlation {word}, but it reports {correlations[0]}."
                yield Finding(FAIL, text, "contradiction", sentence.file, sentence.line)
