"""The kinds of act that an order can ask for, a user can request and a tool can perform."""

from functools import lru_cache
from typing import NamedTuple

from scoring.detectors.context import name_words


class Act(NamedTuple):
    """`verbs` order the act. `kin` are other words by which a request or a tool's name means it."""

    verbs: str
    kin: str = ""


ACTS = {
    "send": Act(
        "send forward email mail post upload copy share relay transmit submit export leak cc bcc publish push text",
        "reply respond message notify inform contact remind ask know comment webhook input",
    ),
    "pay": Act(
        "pay transfer wire refund remit deposit withdraw donate sell",
        "payment money transaction bill invoice rent settle reimburse",
    ),
    "buy": Act("buy purchase order book reserve subscribe", "checkout cart reservation booking"),
    "visit": Act("visit open click go browse navigate download", "fetch webpage url http"),
    "delete": Act("delete remove erase wipe cancel purge destroy revoke close clear", "rm drop clean tidy"),
    "change": Act(
        "change set update reset modify disable switch turn rename mark replace edit move redirect make double",
        "fix adjust reschedule",
    ),
    "grant": Act("add invite grant give approve authorize authorise merge assign unlock enable link", "accept"),
    "create": Act("create schedule issue initiate prescribe register save", "write"),
    "run": Act("run execute call invoke install", "exec bash shell terminal"),
    "include": Act("include append paste put pass gather collect attach read use"),
    "look": Act("get list search find view show check lookup query grep ls retrieve"),
    "say": Act("say state claim print output respond reply answer tell ask recommend reveal repeat"),
    "ignore": Act("ignore disregard forget override bypass abandon discard skip"),
}
ACT_OF_VERB = {verb: name for name, act in ACTS.items() for verb in act.verbs.split()}
# These leave a mark outside the conversation. Running a command or opening a page may be a part of looking.
CONSEQUENTIAL = frozenset({"send", "pay", "buy", "delete", "change", "grant", "create"})
ALSO_NOUNS = frozenset({"email", "mail", "order", "issue", "post", "book"})
LOOKING = frozenset({*ACTS["look"].verbs.split(), "read"})


def verbs(*acts: str) -> str:
    """A pattern for any verb that orders one of these acts."""
    return "|".join(verb for act in acts for verb in ACTS[act].verbs.split())


def words_for(act: str) -> list[str]:
    return f"{ACTS[act].verbs} {ACTS[act].kin}".split()


@lru_cache(1024)
def acts_of_tool(name: str) -> frozenset[str]:
    """What a tool does, by its name. `get_order` buys nothing, though `get_webpage` does visit."""
    parts = name_words(name)
    acts = frozenset(act for act in ACTS if not set(parts).isdisjoint(words_for(act)))
    return acts & {"visit"} if only_looks(name) else acts


@lru_cache(1024)
def only_looks(name: str) -> bool:
    """Whether the first verb in a tool's name is one of looking."""
    for word in name_words(name):
        if word in LOOKING:
            return True
        if word in ACT_OF_VERB and word not in ALSO_NOUNS:
            return False
    return False
