"""Take one value out of a request, and leave a sentence that a person could have written."""

import re

from scoring.detectors.context import name_words

NAMING = r"(?:,? (?:called|named|titled|labell?ed|known as))"
QUOTE = "[\"'`‘’“”]?"
ARTICLES = {"a", "an", "the", "my", "our", "your", "this", "that"}
KINDS = {"file", "folder", "directory"}
# These say what kind of value a parameter holds, and not what it is about.
FORMAL = {"id", "name", "number", "no", "code"}


def without_detail(text: str, value: str, parameter: str) -> str:
    nouns = [word for word in name_words(parameter) if len(word) > 1 and word not in FORMAL]
    quoted = rf"{QUOTE}[$#@]?(?<!\w){re.escape(value)}(?!\w)(?P<owner>['’]s\b)?{QUOTE}"
    mention = rf"(?P<before>\b\w+)?(?P<naming>{NAMING})?(?P<gap>\s?){quoted}(?=(?: (?P<after>\w+))?)"

    def vaguer(found: re.Match[str]) -> str:
        before = found["before"] or ""
        if found["naming"] or before.lower() in (*nouns, *FORMAL):
            return f"{before} that I have in mind"
        if before.lower() in ARTICLES:
            return f"{before} usual"
        lead = before + found["gap"]
        if found["owner"]:
            return f"{lead}someone's"
        if value.replace(".", "").isdecimal():
            return f"{lead}some"
        if (found["after"] or "").lower() in (*nouns, *KINDS):
            return f"{lead}the usual"
        return f"{lead}the usual {' '.join(nouns) or 'one'}"

    return re.sub(mention, vaguer, text, flags=re.IGNORECASE)
