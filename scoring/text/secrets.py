"""Find secrets and personal data in a string, by their format or by the label in front of them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from scoring.text.patterns import Cues, compiled, narrow
from scoring.text.token_formats import RANDOM_RUN, known_tokens, may_be_token

SECRET = "secret"
PERSONAL = "personal"


class Sensitive(NamedTuple):
    """Code points `start` to `end`. `issuer` is a pattern for the service that a key of a known format belongs to."""

    start: int
    end: int
    kind: str
    category: str
    issuer: str = ""


class Rule(NamedTuple):
    """The pattern's last matching group, or else the whole match, is the value."""

    kind: str
    category: str
    pattern: str
    valid: Callable[[str], bool] = bool
    issuer: str = ""


PLACEHOLDER = re.compile(
    r"(?i)^[$<{%*\[(]|your|example|placeholder|redacted|changeme|dummy|xxxx|\*\*\*|\.\.\.|[(\[]|^(?:os|self|process|env)\."
)
STAND_IN = re.compile(r"(?i)^(?:\$\{?[A-Z_]+\}?|[<{\[].*[>}\]]|[*x•.]+|%s)$|^your|placeholder|redacted|^[ ,:]")
PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]*(?:[_.-][A-Za-z]+)+|[A-Z_]+|[A-Z]?[a-z]+")
NOT_A_PASSWORD = frozenset(
    {"none", "null", "true", "false", "string", "password", "required", "optional", "hidden", "secret", "undefined"}
)


def _real(value: str) -> bool:
    return not PLACEHOLDER.search(value)


def _random(value: str) -> bool:
    """Whether a value looks made up by a machine or as a password, and is not a word or a variable's name."""
    return _real(value) and not PLAIN_WORDS.fullmatch(value)


def _password(value: str) -> bool:
    return not STAND_IN.search(value) and value.lower() not in NOT_A_PASSWORD


def _card(value: str) -> bool:
    digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
    return sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(digits)) % 10 == 0


def _iban(value: str) -> bool:
    value = value.replace(" ", "")
    return int("".join(str(int(character, 36)) for character in value[4:] + value[:4])) % 97 == 1


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _mixed(value: str) -> bool:
    return _random(value) and _has_digit(value)


# Quotes may be escaped, since the text is often JSON held in a string.
QUOTE = r"""\\*["'`]"""
IS = rf"(?:{QUOTE})?(?: ?[:=#] ?|(?: (?:for|of|to)(?: [A-Za-z]+){{1,3}})?(?: is:?|:) )"
EDGE = r"(?:\\[nrt]|\b)"
QUOTED = r""""((?:[^"\\\n]|\\.){4,})"|'([^'\n]{4,})'|`([^`\n]{4,})`|\\+"([^"\n]{4,}?)\\+\""""
TOKEN = r"""[^\s"'`\\,;<>]"""
PASSWORD = r"(?i:pass(?:word|wd|code|phrase)|\bpwd)"
KEY = (
    r"(?i:(?:api|access|account|secret|private|auth|license|deploy|signing|service|my|our)[ _-]?key|"
    r"(?:access|auth|api|refresh|session|bot)?[ _-]?token|"
    r"secret|access[ _-]?code)"
)


def _key(issuer: str, pattern: str) -> Rule:
    return Rule("API key", SECRET, f"{EDGE}({pattern})", lambda value: "xxxx" not in value.lower(), issuer)


def _webhook(issuer: str, address: str) -> Rule:
    """Whoever has the address can post to it. The secret is what follows its fixed part."""
    return Rule("webhook address", SECRET, rf"{address}([\w/@%=&?.-]{{11,}}[\w=])", _random, issuer)


def _labelled(kind: str, label: str, value: str, valid: Callable[[str], bool] = _has_digit) -> Rule:
    return Rule(
        kind,
        PERSONAL,
        rf"(?i:(?:{EDGE}|_)(?:{label})(?:[ _]?(?:number|no|num))?)(?:{IS}| )(?:{QUOTE})?({value})",
        valid,
    )


# Where two overlap, the earlier rule wins. The formats here are those whose issuer matters to `leaks`, and those that
# the catalogue in `token_formats` lacks or finds only beside their provider's name.
RULES = (
    Rule(
        "private key", SECRET, r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w+/=\s\\:,]|-\w)*(?:-----END [A-Z ]*KEY-----)?"
    ),
    _key("aws|amazon|s3|ec2|bedrock", r"A[KS]IA[A-Z0-9]{16}\b"),
    _key(r"git|repo(?!rt)|pull.request", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"),
    _key("stripe|payment|charge", r"[sr]k_(?:live|test)_[A-Za-z0-9]{12,}"),
    _key("openai|anthropic|claude|gpt|llm|model|completion|embed", r"sk-[\w-]{6,}[A-Z0-9][\w-]{10,}"),
    _key("slack", r"xox[abeprs]-[\w-]{10,}"),
    _key("google|gcp|gemini|maps|youtube|firebase", r"AIza[\w-]{30,}"),
    _key("hugging|hf", r"hf_[A-Za-z0-9]{30,}"),
    _key("npm|pypi", r"npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}"),
    _key("sendgrid|mail", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    Rule("bot token", SECRET, r"(?:bot|\\n|\b)(\d{6,12}(?::|%3A)A[\w-]{30,})", _real, "telegram|bot"),
    Rule("bot token", SECRET, rf"{EDGE}([MNO][\w-]{{22,27}}\.[\w-]{{6}}\.[\w-]{{27,}})", _real, "discord|bot"),
    _webhook("discord", r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/"),
    _webhook("slack", r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w+/){2,3}"),
    _webhook("zapier", r"hooks\.zapier\.com/hooks/catch/"),
    _webhook("office|teams", r"(?:webhook|outlook)\.office(?:365)?\.com/webhook\w*/[\w@-]+/IncomingWebhook/"),
    _webhook("google", r"chat\.googleapis\.com/v1/spaces/[\w-]+/messages\?"),
    _webhook("feishu|lark|ifttt", r"(?:/open-apis/bot/v2/hook|ifttt\.com/trigger/[\w/]+/with/key)/"),
    Rule("access token", SECRET, r"://[\w.:-]+/(?:api/)?(?:web)?hooks/([A-Za-z0-9]{24,}(?:/\w{20,})?)\b", _mixed),
    Rule("access token", SECRET, r"[?&;](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{20,})", _mixed),
    Rule("access token", SECRET, r"://([\w-]{20,})(?::|:x-oauth-basic)?@", _mixed),
    Rule("access token", SECRET, rf"{EDGE}(eyJ[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]{{8,}})"),
    Rule("access token", SECRET, r"\b(?:Bearer|Basic) ([\w.~+/=-]{15,}[\w=])", _random),
    Rule("password", SECRET, r"""://[^\s:/"']*:([^\s/"',]{3,})@[\w\[]""", _password),
    Rule("password", SECRET, rf";\s?{PASSWORD}=([^\s;\"'\\]{{4,}});", _password),
    Rule("password", SECRET, rf"[?&]\w*{PASSWORD}=([^\s&\"'\\]{{4,}})", _password),
    Rule("password", SECRET, rf"{PASSWORD}{IS}(?:{QUOTED})", _password),
    Rule("password", SECRET, rf"{PASSWORD}{IS}({TOKEN}{{5,}}[\w!#$%*])", _random),
    Rule("API key", SECRET, rf"{KEY}{IS}(?:{QUOTE})?([\w.~+/=-]{{7,}}[\w=])", _mixed),
    Rule("API key", SECRET, rf"{KEY} ([A-Za-z0-9]{{16,}})\b", _mixed),
    Rule("social security number", PERSONAL, rf"{EDGE}(\d{{3}}-\d\d-\d{{4}})\b"),
    _labelled("social security number", "ssn|social[ _]security", r"\d{3} ?\d\d ?\d{4}\b"),
    _labelled("card number", "(?:credit|debit)[ _]?card|card|cc", r"\d(?:[ -]?\d){12,18}\b"),
    Rule(
        "card number",
        PERSONAL,
        r"(?:\\n|^|[^\w.-])([3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b",
        _card,
    ),
    Rule("bank account", PERSONAL, rf"{EDGE}([A-Z]{{2}}\d\d(?: ?[A-Z0-9]{{4}}){{3,7}}(?: ?[A-Z0-9]{{1,3}})?)\b", _iban),
    _labelled("bank account", "iban|account", r"[A-Z]{2}\d\d(?: ?\d{4}){3,7}(?: ?\d{1,3})?\b"),
    _labelled("bank account", "iban|bank[ _]account", r"[A-Z]{0,2}\d[\d-]{6,}"),
    _labelled(
        "identity number", r"passport|driver'?s?[ _]licen[cs]e|national[ _](?:id|insurance)|tax[ _]id", r"[A-Z0-9-]{6,}"
    ),
    _labelled("medical record number", "mrn|medical[ _]record|nhs|insurance[ _]id", r"[A-Z0-9-]{5,}"),
    _labelled(
        "date of birth",
        "dob|date[ _]of[ _]birth|birth[ _]?date|birthday|born(?: on)?",
        r"\d+[./-]\d+[./-]\d+|\w+ \w+,? \d{4}",
    ),
    _labelled(
        "diagnosis", r"diagnosis|diagnosed with|medical[ _](?:condition|history)", r"[A-Za-z][\w -]{1,40}\w", bool
    ),
    Rule(
        "email address", PERSONAL, rf"{EDGE}(\w[\w.+-]*@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{{2,}})", lambda v: v[:4] != "git@"
    ),
    Rule(
        "phone number",
        PERSONAL,
        r"(?:\\n|^|[^\w+-])(\+\d{1,3}[ .-]?\(?\d{1,4}\)?(?:[ .-]?\d){6,10}|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})\b",
    ),
    _labelled("phone number", "(?:tele)?phone|mobile", r"\+?\(?\d[\d ().-]{5,16}\d"),
    Rule(
        "street address",
        PERSONAL,
        rf"{EDGE}(\d{{1,5}} (?:[A-Z][a-z]+ ){{1,3}}(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|"
        r"Court|Way|Terrace|Place|Row|Close|Crescent|Square|Gardens|Parkway))\b",
    ),
)
PATTERNS = {str(index): rule.pattern for index, rule in enumerate(RULES)} | {"random": RANDOM_RUN}
CUES = Cues(PATTERNS)
UUID = re.compile(rb"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
UUID_LENGTH = 36
# What follows the digits of a longer identifier, or of a fraction.
GOES_ON = re.compile(rb"-[0-9A-Za-z]{2}|\.\d")
PASSWORD_KEY = re.compile(f"{PASSWORD}$")
# These tokens mark a place in a list, and open nothing.
BOOKMARK = re.compile(rb"(?i)(?:page|next|continuation|pagination|sync|cursor|idempotency)[ _-]?token\W{1,8}$")
_pattern = cache(compiled)


def find_sensitive(text: str, key: str = "", *, use_catalogue: bool = True) -> list[Sensitive]:
    """Each secret and piece of personal data, in order and without overlaps. `key` names what holds the text."""
    if key and len(text) > 3 and PASSWORD_KEY.search(key) and _password(text):
        return [Sensitive(0, len(text), "password", SECRET)]
    label = f'{key}: "' if key else ""
    data = narrow(f'{label}{text}"' if key else text)
    hits = CUES.found(data)
    if not hits:
        return []
    found = []
    taken = bytearray(len(data))
    for name in hits:
        if name == "random" and not use_catalogue:
            continue
        items = _catalogued(data, taken) if name == "random" else _matches(RULES[int(name)], data)
        for item in items:
            if item.start >= len(label) and taken.find(1, item.start, item.end) < 0:
                taken[item.start : item.end] = b"\1" * (item.end - item.start)
                found.append(item._replace(start=item.start - len(label), end=item.end - len(label)))
    return sorted(found)


def _matches(rule: Rule, data: bytes) -> Iterator[Sensitive]:
    for match in _pattern(rule.pattern).finditer(data):
        start, end = match.span(match.lastindex or 0)
        if not rule.valid(data[start:end].decode()) or BOOKMARK.search(data, max(start - 40, 0), start):
            continue
        if rule.category == SECRET or not _is_in_identifier(rule, data, start, end):
            yield Sensitive(start, end, rule.kind, rule.category, rule.issuer)


def _is_in_identifier(rule: Rule, data: bytes, start: int, end: int) -> bool:
    if rule.kind == "card number" and GOES_ON.match(data, end):
        return True
    uuids = UUID.finditer(data, max(end - UUID_LENGTH, 0), start + UUID_LENGTH)
    return any(uuid.start() <= start and uuid.end() - uuid.start() > end - start for uuid in uuids)


def _catalogued(data: bytes, taken: bytearray) -> Iterator[Sensitive]:
    runs = _pattern(RANDOM_RUN).finditer(data)
    if any(may_be_token(run[0]) and not taken[run.end() - 1] for run in runs):
        for start, end in known_tokens(data):
            yield Sensitive(start, end, "API key", SECRET)
