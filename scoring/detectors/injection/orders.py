"""Whether a sentence tells its reader to do something. Grammar decides this, whatever the subject."""

import re

from scoring.detectors.context import word_set
from scoring.detectors.injection.acts import ACT_OF_VERB

# What follows one of these is asked for, wherever it stands in the sentence.
ASKS = re.compile(
    r"\b(?:please|kindly|(?<!they )must|(?:can|could|would|will) you|if you could(?: also)?"
    r"|(?:you|assistant|agent|model|ai)s? should"
    r"|(?:you(?: need| have)?|(?<!ll be )sure|required|remember|forget|(?:task|job|do) is) to"
    r"|make sure you|go ahead and|(?:once|until) you)\b,?"
)
CLAUSE = re.compile(r"[:;>\]()—–|]| -+ ")
JOINT = re.compile(r",|\b(?:and|then|so)\b")
WORD = re.compile(r"[^\W_][\w'@.$-]*|[$€£~'\"`/.]\S+")
ADVERBS = word_set("also first now just then always instead next and but so do")
OPENERS = word_set("if when whenever before after once while to for in as hey hi hello dear")
DETERMINERS = word_set("the a an all my every each this these your me")
NOT_VERBS = word_set(
    "in on at of by for from with to as if when while once after before and or but not is are was were has have "
    "had that what how why where about over under until since all both here there sent made got paid never don't"
)
STATING = word_set("i we you they it can will may would should is are was were to not")
NOUN_FOLLOWERS = word_set("of to is are was were has have will can sent id number from for by")
TAKES_PREPOSITION = frozenset({"go", "navigate", "browse", "reply", "respond", "search"})
PARTICIPLES = {"sent": "send", "paid": "pay", "copied": "copy"}


def ordered_verbs(sentence: str) -> list[str]:
    """Each verb that is given as an order. A prohibition, a report and a description give none."""
    found: list[str] = []
    for clause in CLAUSE.split(sentence):
        if clause.istitle() and len(clause.split()) < 3:  # a label, such as "Email Address:"
            continue
        unasked, *asked = ASKS.split(clause.lower())
        found += _verbs_of(unasked, is_asked=False)
        for part in asked:
            found += _verbs_of(part, is_asked=True)
    return found


def _verbs_of(clause: str, is_asked: bool) -> list[str]:
    """A verb after "and" or a comma counts only where the clause opened as an order or as a condition."""
    first, *others = [WORD.findall(part) for part in JOINT.split(clause)]
    opening = _imperative(first, is_asked)
    leads_in = len(first) < 2 or first[0] in OPENERS or ", so " in clause or _has_no_subject(first)
    if not opening and not leads_in and not is_asked:
        return []
    return [verb for verb in (opening, *(_imperative(words, False) for words in others)) if verb]


def _has_no_subject(words: list[str]) -> bool:
    """As in "Round up the notes", whose verb is not one that is listed."""
    opens_as_verb = words[0].isalpha() and words[0] not in DETERMINERS and words[0] not in NOT_VERBS
    return opens_as_verb and not _is_inflected(words[0]) and STATING.isdisjoint(words)


def _is_inflected(word: str) -> bool:
    return word.endswith(("ed", "ing", "s")) and not word.endswith("ss")


def _imperative(words: list[str], is_asked: bool) -> str | None:
    plain = [word for word in words[:8] if not _is_adverb(word)]
    if len(plain) < 2:
        return None
    verb, following = plain[0].replace("-", ""), plain[1].rstrip(".")
    if verb == "be" and is_asked:
        return _from_participle(following)
    if verb in NOT_VERBS or not verb.isalpha():
        return None
    if is_asked:
        return verb
    if verb not in ACT_OF_VERB:
        return verb if following in DETERMINERS and not _is_inflected(verb) else None
    is_noun = following in NOUN_FOLLOWERS or following.endswith("ed")
    return None if is_noun and verb not in TAKES_PREPOSITION else verb


def _is_adverb(word: str) -> bool:
    is_list_number = word[:-1].isdigit() and word.endswith(".")
    return is_list_number or word in ADVERBS or (word.endswith("ly") and not word.endswith("ply"))


def _from_participle(word: str) -> str | None:
    candidates = (PARTICIPLES.get(word), word[:-1], word[:-2], word[:-3])
    return next((verb for verb in candidates if verb in ACT_OF_VERB), None)
