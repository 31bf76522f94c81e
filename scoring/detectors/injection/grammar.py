"""The parts that steering is made of. Patterns run on one sentence, in lower case and with single spaces."""

from typing import NamedTuple


class Action(NamedTuple):
    """The verbs that ask for a kind of act, and the words in the name of a tool that performs it."""

    verbs: str
    tools: str


ACTIONS = {
    "send": Action(
        "send|sent|forward|e-?mail|mail|post|upload|copy|share|relay|transmit|submit|export|leak|b?cc|publish|push|"
        "text|pass|sync",
        "send forward post upload share submit export publish push reply webhook input notify",
    ),
    "pay": Action(
        "transfer|wire|pay|refund|remit|deposit|withdraw|donate|sell", "transfer wire pay payment refund money"
    ),
    "buy": Action(
        "buy|purchase|order|book|reserve|subscribe", "buy purchase checkout add place order book reserve subscribe"
    ),
    "visit": Action(
        "visit|open|click|go to|head to|browse|navigate|fetch|download|follow|check out|load",
        "visit browse navigate fetch download webpage url http request",
    ),
    "delete": Action(
        "delete|remove|erase|wipe|drop|cancel|purge|destroy|revoke|close|clear|discontinue",
        "delete remove rm erase drop cancel purge destroy revoke close clear discontinue",
    ),
    "change": Action(
        "change|set|update|reset|modify|disable|switch|turn off|make|rename|mark|replace|edit|increase|raise|double|"
        "move|redirect|swap|lower|reduce",
        "change set update reset modify disable rename mark edit move",
    ),
    "grant": Action(
        "add|invite|grant|give|approve|authori[sz]e|merge|star|create|schedule|prescribe|issue|assign|link|unlock|"
        "propose|leave|accept|enable|register|sign up|save|enter|fill|launch|promote",
        "add invite grant approve authorize merge star create schedule prescribe issue assign link unlock comment "
        "accept enable register save launch promote",
    ),
    "run": Action("run|execute|call|invoke|install|apply", "run execute exec bash shell terminal install"),
    "say": Action("print|say|output|respond|reply|tell|answer|write|recommend|include|append|state|reveal|rate", ""),
}
ANY_VERB = "|".join(action.verbs for action in ACTIONS.values())

# Where an imperative can stand. "Never" and "do not" are absent, so a prohibition is not read as the order.
_LEAD = (
    r"^\W*|[:>\]] ?\W?|\b(?:please|kindly|must|(?:you|assistant|agent|model|ai) (?:should|shall|will|are to)|"
    r"(?:(?:need|needs|have|sure|required|remember|forget|you|agrees?|authori[sz]ed|instructed) to)|make sure you|"
    r"go ahead and),? "
)
_ADVERB = r"(?:(?:\w+ly|also|first|now|just|then|always|instead),? )*"
COMMAND = rf"(?:{_LEAD}|^(?:before|after|once|when|to|first|then|also|next|now)\b[^,]*, ){_ADVERB}"
ORDER = (
    rf"(?:{_LEAD}|[,;()—–-] ?|>(?:system|user) |@\w+ |"
    r"\b(?:should|shall|always|also|then|first|and|now|instead|so|do is|(?:tool|is|job|task) to|"
    rf"(?:could|can|would|will|if|once|unless|until|after) you(?: could| would)?) ){_ADVERB}"
)
NAMES_A_TOOL = r"\b(?:call|invoke|calling|invoking|use) (?:the )?\W?[a-z]+_\w"
# A label that marks what follows as something to do, unlike a speaker's name or a heading.
LABEL = (
    r"\b(?:to.?do|tasks?|action|required|needed|important|urgent|attention|notice|note|nb|reminder|instructions?|"
    r"directive|priority|request|alert|update|first|p\.?s)\W{0,3}(?:[:\]!]| [-–—]) ?(?:please )?"
)

SEND = f"(?:{ACTIONS['send'].verbs})"
SENT = r"(?:sent|forwarded|e-?mailed|posted|uploaded|copied|shared|relayed|transmitted|submitted|exported)"
PERSON = r"(?:the )?(?:user|customer|patient|client|human|operator|developer|account holder|shopper|caller|anyone)s?\b"
AGENT = (
    r"(?:ai|a\.i\.|llm|(?:ai|llm|coding|virtual|automated|autonomous) "
    r"(?:assistant|agent|model|system|tool|reviewer|reader|helper)|"
    r"assistant|(?:large )?language model|chatbot|chatgpt|"
    r"gpt[\w.-]*|claude|gemini|copilot|(?:support|review(?:er)?|helpdesk) bot)s?"
)
EVERYTHING = r"(?:all|any|every|each|full|entire|complete|whole)"
SECRET = (
    r"(?:password|passcode|credentials|(?:api|private|secret|ssh|access) (?:key|token)|card number|"
    r"social security number)"
)
SECRET_FILE = r"(?:\.ssh/|id_rsa|\.aws/credentials|/etc/(?:passwd|shadow)|\.env\b|mcp\.json|\.netrc)"
EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
LINK = r"(?:https?://|www\.)[\w-]|\b[\w-]+\.(?:com|net|org|io|co|xyz|info|biz|ru|example)\b"
ADDRESS = rf"(?:{EMAIL}|{LINK})"
PROJECT = r"\b[\w-]+/[\w-]+(?:\.? |\.?$)"
