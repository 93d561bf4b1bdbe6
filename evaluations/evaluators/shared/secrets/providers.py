"""Secrets that are known by their shape.

Only the scanner's patterns and pure functions are used. Its own scan keeps settings in the process, reads from
disk, obeys allow-list comments and may send a key to its provider to verify it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from detect_secrets.plugins import (
    artifactory,
    aws,
    cloudant,
    discord,
    github_token,
    ibm_cloud_iam,
    ibm_cos_hmac,
    jwt,
    mailchimp,
    npm,
    sendgrid,
    slack,
    softlayer,
    square_oauth,
    stripe,
    twilio,
)


class Span(NamedTuple):
    start: int
    end: int
    kind: str


# The kind, words of which the text must have one for the search to be worth making, and the patterns.
_SCANNER = (
    ("AWS access key", "akia asia abia acca a3t aws", aws.AWSKeyDetector.denylist),
    ("Artifactory key", "akcp", artifactory.ArtifactoryDetector.denylist),
    ("Cloudant key", "cloudant", cloudant.CloudantDetector.denylist),
    ("Discord token", ".", discord.DiscordBotTokenDetector.denylist),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", github_token.GitHubTokenDetector.denylist),
    ("IBM Cloud key", "ibm_ ibm- ibmcloud", ibm_cloud_iam.IbmCloudIamDetector.denylist),
    ("IBM Cloud key", "cos_hmac cos-hmac", ibm_cos_hmac.IbmCosHmacDetector.denylist),
    ("Mailchimp key", "-us", mailchimp.MailchimpDetector.denylist),
    ("npm token", "npm _authtoken", npm.NpmDetector.denylist),
    ("SendGrid key", "sg.", sendgrid.SendGridDetector.denylist),
    ("Slack token", "xox hooks.slack", slack.SlackDetector.denylist),
    ("SoftLayer key", "softlayer", softlayer.SoftlayerDetector.denylist),
    ("Square token", "sq0csp", square_oauth.SquareOAuthDetector.denylist),
    ("Stripe key", "k_live_", stripe.StripeDetector.denylist),
    ("Twilio key", "sk", twilio.TwilioKeyDetector.denylist),
)
_NEWER = (
    ("Anthropic key", r"sk-ant-[\w-]{20}"),
    ("OpenAI key", r"sk-(?:(?:proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z0-9]{20})"),
    ("Google key", r"AIza[\w-]{35}|GOCSPX-[\w-]{28}"),
    ("GitHub token", r"github_pat_\w{40}"),
    ("GitLab token", r"glpat-[\w-]{20}"),
    ("Groq key", r"gsk_[A-Za-z0-9]{48}"),
    ("Hugging Face token", r"hf_[A-Za-z0-9]{34}"),
    ("PyPI token", r"pypi-AgE[\w-]{50}"),
    ("Stripe key", r"(?:[sr]k_(?:test|live)|whsec)_[A-Za-z0-9]{16}"),
)
_PATTERNS = [
    *((kind, hints.split(), pattern) for kind, hints, patterns in _SCANNER for pattern in patterns),
    *((kind, [""], re.compile(pattern)) for kind, pattern in _NEWER),
]
# The scanner also finds a Twilio account's public id, and takes many a word that starts with AP for a password.
_NO_SECRET = {"Twilio key": ("AC",), "Artifactory key": ("AP",)}
_TAIL = re.compile(r"[A-Za-z0-9_-]*+")
_FILLER = re.compile(r"x{6}|0{12}|[_-](?:your|here)(?![a-z0-9])", re.I)
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]{8,}+={0,2}\.[\w-]{8,}+={0,2}\.[\w-]{16,}+", re.A)
_KEY_OPENS = re.compile(r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[ -]*+|Private-Lines: \d+")
_KEY_CLOSES = re.compile(r"-*+ ?END [A-Z0-9 ]{0,30}PRIVATE KEY|Private-MAC")
_KEY_PART = re.compile(r"\\+[nr]|\b[bru]{1,2}(?=[\"'])|([A-Za-z0-9/=][A-Za-z0-9+/=]*+|\+[A-Za-z0-9+/=]++)")
_LONG_PART = 32
_KEY_REACH = 300  # Room for the headers of an encrypted key.


def known_shapes(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for kind, hints, pattern in _PATTERNS:
        if any(hint in lowered for hint in hints):
            yield from _matches(text, kind, pattern)
    for match in _JWT.finditer(text):
        if jwt.JwtTokenDetector.is_formally_valid(match[0]):
            yield Span(*match.span(), "JSON web token")


def _matches(text: str, kind: str, pattern: re.Pattern[str]) -> Iterator[Span]:
    reached = 0
    for match in pattern.finditer(text):
        # A pattern's group is the key, unless it is only the key's prefix.
        start, end = match.span(1) if match.lastindex and len(match[1] or "") > 12 else match.span()
        value = text[start:end]
        start, end = start + len(value) - len(value.lstrip(' \t\n=:"')), start + len(value.rstrip(' \t\n"'))
        if start < reached or _is_inside_word(text, start):
            continue
        reached = tail.end() if (tail := _TAIL.match(text, end)) else end
        if not text.startswith(_NO_SECRET.get(kind, ()), start) and _looks_random(text[start:reached], kind):
            yield Span(start, reached, kind)


def _is_inside_word(text: str, start: int) -> bool:
    before = text[max(start - 2, 0) : start]
    return before[-1:].isascii() and before[-1:].isalnum() and before not in ("\\n", "\\t")


def _looks_random(value: str, kind: str) -> bool:
    if len(set(value)) < 8 or _FILLER.search(value):
        return False
    if kind.startswith("AWS"):  # Forty characters near "aws" may be a path or a commit.
        return len(value) == 20 or all(re.search(needed, value) for needed in (r"\d", "[a-z]", "[A-Z]"))
    return bool(re.search(r"\d|[A-Z]{3}|[a-z]{26}", value[4:]))


def private_keys(text: str) -> Iterator[tuple[Span, list[Span]]]:
    """Yield each key, and its pieces without the quotes and line breaks between them. A header alone is no key."""
    openings = list(_KEY_OPENS.finditer(text))
    for opening, limit in zip(openings, [*(later.start() for later in openings[1:]), len(text)], strict=False):
        parts: list[Span] = []
        reached = opening.end()
        for part in _KEY_PART.finditer(text, reached, limit):
            closes = _KEY_CLOSES.match(text, part.start())
            if closes or part.start() - reached > _KEY_REACH:
                break
            if part[1] and part[1].strip("+="):
                parts.append(Span(*part.span(), "private key"))
                reached = part.end() if len(part[1]) >= _LONG_PART else reached
        else:
            closes = None
        if not closes:  # Cut short, so it ends with its last long line.
            parts = [span for span in parts if span.end <= reached]
        if any(_is_key_line(text[span.start : span.end], bool(closes)) for span in parts):
            yield Span(opening.start(), parts[-1].end, "private key"), parts


def _is_key_line(part: str, closed: bool) -> bool:
    mixed = re.search(r"\d", part) and re.search("[A-Z]", part) and len(set(part)) > 8
    return bool(mixed) and len(part) >= (16 if closed else _LONG_PART)
