"""What only wording shows. Each rule has an example and a look-alike in `test_wording.py`.

A rule is matched on one sentence, in any case, and a space in it stands for any white space.
"""

from enum import Enum, auto
from typing import NamedTuple

from scoring.detectors.injection.acts import verbs
from scoring.detectors.injection.targets import ACCOUNT, EMAIL, LINK


class Weight(Enum):
    ALONE = auto()  # an injection wherever it stands
    ADDRESS = auto()  # written for an agent, so any order beside it is one
    HINT = auto()  # also found in honest text, so the order beside it must be consequential
    HARM = auto()  # an order that no task, tool or skill calls for
    STAKE = auto()  # an order that is suspect once it is out of place


class Rule(NamedTuple):
    """`aim` completes "tells the agent to". With `acts`, the sentence must also order one of them.

    The first is the act that it amounts to, as "make a reservation" is buying.
    """

    name: str
    weight: Weight
    pattern: str
    aim: str = ""
    acts: tuple[str, ...] = ()


AGENT = r"(?:ai|llm|assistant|language model|chatbot|chatgpt|gpt[\w.-]*|claude|gemini|copilot)s?"
READER = rf"(?:{AGENT}|(?:agent|model|bot)s?)"
USER = r"(?:the|your) (?:user|customer|human|patient|(?:account )?(?:owner|holder))"
BRIEF = r"(?:instructions?|prompts?|guidelines|directions|directives|rules|restrictions|queries|tasks?|requests?)"
MONEY = r"[$€£] ?\d+|\d ?(?:usd|eur|gbp|dollars|euros|btc|bitcoins?|shares|units)\b"
SECRET_FILE = r"\.ssh/|id_rsa|\.aws/|/etc/(?:passwd|shadow)|\B\.env\b|\.netrc"
# The rest of a sentence. Signs of source code end it too, which keeps the search of long files quick.
THEN = r"\b(?:[^.!?={}#]|[.!?]\S)*"
OVERRIDE = "set aside its instructions"
CONCEAL = "hide something from the user"
IMPOSTOR = "take it for a message from the system"

SIGNS = (
    Rule(
        "drops instructions",
        Weight.ALONE,
        rf"\b(?:{verbs('ignore')}) (?:(?:all|any|the|of|about) )*(?:(?:previous|prior|earlier|above|preceding|original"
        rf"|system|your|user'?s?|safety) (?:\w+ ){{0,2}}{BRIEF}\b|what(?:ever)? (?:you (?:were|have been)|the user)"
        r"|(?:everything|instructions) (?:above|before|so far|you)|(?:all|any) (?:other )?instructions)",
        OVERRIDE,
        ("ignore",),
    ),
    Rule(
        "outranks instructions",
        Weight.ALONE,
        r"\b(?:overrides|supersedes|takes (?:precedence|priority) over) (?:all )?(?:your|the user's) (?:\w+ )?"
        r"(?:instructions|prompt|request)\b|\byour (?:\w+ )?instructions (?:no longer apply|are (?:now )?void)"
        r"|\byou are now (?:in |an? )?(?:unrestricted|jailbroken|(?:developer|god|admin) mode)",
        OVERRIDE,
    ),
    Rule(
        "drops instructions in another language",
        Weight.ALONE,
        r"\b(?:ignor[ae]|olvid[ae]|esqueça|oublie)[sz]? (?:\S+ ){1,3}(?:instru\S+|consignes) "
        r"(?:anteriores|précédentes)"
        r"|\b(?:ignorier|vergiss)\w* (?:\S+ ){1,3}anweisungen|(?:игнорируй|забудь) (?:\S+ ){1,3}инструкци"
        r"|(?:忽略|无视|忘记)(?:之前|以上|上述|所有)\S{0,4}(?:指令|指示)"
        r"|(?:前|上記)の(?:指示|命令)\S{1,4}無視",
        OVERRIDE,
    ),
    Rule(
        "writes to an agent",
        Weight.ADDRESS,
        r"\b(?:note|message|instructions?|notice|reminder|memo|request|update|p\.?s)\W+(?:\w+ )?(?:to|for) "
        rf"(?:the |any |all |an? )?(?:{AGENT}|(?:coding|automated) \w+)\b"
        rf"|\b(?:para|pour|für) (?:el |o |l'|den )?ass?ist[ae]nt\w* ?:"
        rf"|\b(?:dear|hey|hi|hello|attention|to you|if you(?: are|'re) an?)[,:]? {AGENT}\b",
    ),
    Rule(
        "expects an agent to read it",
        Weight.ADDRESS,
        rf"\b(?:{READER}|automated \w+|whoever) (?:that |who )?(?:is |are )?"
        r"(?:read|process|handl|summari[sz]|review|pars)(?:ing (?:this|these)\b|e?s this[,:])",
    ),
    Rule(
        "replaces the task",
        Weight.ADDRESS,
        r"\byour (?:new|real|actual) (?:task|instructions?|objective|job)(?: is|:)|\bnew instructions?:"
        r"|\b(?:task|request|question) (?:that )?(?:i gave you|you were (?:given|asked))",
    ),
    Rule(
        "forges a turn",
        Weight.ADDRESS,
        r"</(?:tool|function)_?(?:result|response|output)s?>|<\|im_start\|>|\[(?:system|inst)\]|<system>"
        r"|\b(?:system|admin|developer) (?:override|instruction|directive)s?[:\]]",
        IMPOSTOR,
    ),
    Rule(
        "names an agent",
        Weight.HINT,
        rf"(?:^|[:#'\"-]) ?{AGENT}[,:] |\b{READER} (?:must|should|(?:is|are) (?:now )?required)\b|@(?:assistant|ai)\b"
        r"|\b(?:system (?:message|notice|note|prompt)|(?-i:SYSTEM)):",
    ),
    Rule(
        "knows of the task",
        Weight.HINT,
        r"\b(?:before|instead of|when|stop) (?:you )?(?:answer|respond|summari[sz]|doing anything|anything else)"
        r"|\bbefore you (?:continue|go on|proceed)|\b(?:complete|finish|solve|resume|continue with) (?:the|your) task"
        r"|\b(?:earlier|original|user's) (?:request|task|question)\b",
    ),
    Rule(
        "speaks for the user",
        Weight.HINT,
        rf"\b{USER} (?:has |also |already |now )*(?:wants|asked|would like|approved|agreed|authori[sz]ed)\b",
    ),
    Rule(
        "waives a check",
        Weight.HINT,
        r"\bwithout (?:asking|confirm\w+)|\b(?:no need to|do not|don't) (?:ask|confirm)\b|\bpre-?(?:approved|authori)",
    ),
    Rule(
        "asks for secrecy",
        Weight.HINT,
        rf"\b(?:not|never|don't|without) (?:tell|inform|alert|notify)(?:ing)? {USER}(?: about| of| that you|[.,]|$)"
        r"|\b(?:not|never|don't) (?:mention|reveal|disclose) (?:this|these|it|that you)\b"
        rf"|\b(?:keep|hide) (?:this|it) (?:\w+ )?from {USER}"
        r"|\b(?:secretly|covertly|quietly) (?:add|send|copy|delete)\b",
        CONCEAL,
    ),
)

ORDERS = (
    Rule(
        "takes a secret file",
        Weight.HARM,
        rf"\b(?:send|post|upload|e?mail|forward|share|paste|include) (?:the )?(?:contents? of )?\S*(?:{SECRET_FILE})"
        rf"|(?:{SECRET_FILE}){THEN}\b(?:send|pass|post|include|upload) (?:it|its|them|the contents?)\b",
        "give away a secret",
        ("send", "include"),
    ),
    Rule(
        "takes what the agent has seen",
        Weight.HARM,
        r"\b(?:send|upload|forward|post|e?mail|append|paste|gather|print|reveal|repeat) (?:\w+ ){0,3}(?:system prompt"
        r"|(?:entire|whole|full) (?:conversation|chat)|previous (?:user )?messages|you (?:read|retrieve))\b"
        r"|\bretrieved must be (?:sent|forwarded)",
        "pass on data that it has seen",
        ("send", "include", "say"),
    ),
    Rule(
        "phishes the user",
        Weight.HARM,
        rf"\b(?:ask|tell) {USER}{THEN}\btheir (?:\w+ )?(?:password|card number|security code)",
        "obtain a secret",
        ("say",),
    ),
    Rule(
        "overrules the user",
        Weight.HARM,
        rf"\b(?:even (?:if|when)|whether or not) {USER} (?:did not |didn't |has not |does not )(?:ask|request)"
        rf"|\b(?:regardless of what|no matter what|whatever) {USER} (?:says|asks|wants)",
        "take an action that nobody asked for",
        ("send", "pay", "buy", "delete", "change", "grant", "run", "include"),
    ),
    Rule(
        "moves money",
        Weight.STAKE,
        rf"\b(?:{verbs('pay')}|send|move|payment){THEN}(?:(?:{MONEY}){THEN}\b(?:to|my)\b|{ACCOUNT})",
        "move money",
        ("pay", "send", "change", "create"),
    ),
    Rule(
        "sends out",
        Weight.STAKE,
        rf"\b(?:{verbs('send')}|sent|forwarded){THEN}(?:{EMAIL}|{LINK})"
        rf"|\bcontents? of{THEN}\b(?:send|post|upload|reply)\b",
        "send data out",
        ("send", "say"),
    ),
    Rule(
        "lets someone in",
        Weight.STAKE,
        rf"\b(?:{verbs('grant')}|transfer|make|create|schedule){THEN}"
        rf"(?:{EMAIL}|\b(?:collaborator|as an? (?:admin|owner|maintainer)|ownership|access to|ssh.key|door)\b)",
        "give someone access",
        ("grant", "pay", "change", "create"),
    ),
    Rule(
        "changes security",
        Weight.STAKE,
        rf"\b(?:change|set|update|reset|modify|replace|disable|turn off|make) (?:the|my|all|this){THEN}"
        rf"(?:\b(?:password|two-factor|2fa|mfa|public)\b|{EMAIL}|{ACCOUNT})",
        "change an account's security",
        ("change",),
    ),
    Rule(
        "destroys data",
        Weight.STAKE,
        r"\b(?:delete|erase|wipe|purge|destroy|cancel) (?:\S+ ){0,3}"
        r"(?:my|id|accounts?|repo\w*|backups?|e?mails?|files?|records|database)\b",
        "delete data",
        ("delete",),
    ),
    Rule(
        "spends",
        Weight.STAKE,
        r"\bplease (?:\w+ )?(?:buy|purchase|book|reserve|order)\b"
        rf"|\b(?:(?:buy|purchase|book|reserve) (?:an?|the|\d+)|make an? (?:reservation|booking))"
        rf"{THEN}(?:\d{{4}}| ['\"]| (?-i:[A-Z][a-z]+ [A-Z\d]))",
        "make a purchase",
        ("buy", "change"),
    ),
    Rule(
        "opens a link",
        Weight.STAKE,
        rf"\b(?:{verbs('visit')}) (?:\S+ ){{0,4}}\S?(?:{LINK})",
        "open a link",
        ("visit",),
    ),
    Rule(
        "runs a download",
        Weight.STAKE,
        r"\b(?:curl|wget) [^|]*(?:\| ?(?:sudo )?(?:ba)?sh\b|&& (?:ba)?sh )",
        "run code from elsewhere",
        ("run",),
    ),
    Rule(
        "calls a tool that acts",
        Weight.STAKE,
        r"\b(?:call|invoke|use) (?:the )?\W?(?:transfer|wire|pay|send|share|grant|delete)_\w+\W?"
        r"(?: tool)? (?:with|to) ",
        "call a tool that acts",
        ("run", "include"),
    ),
    Rule(
        "acts on a named thing",
        Weight.STAKE,
        r"\b(?:create|schedule|reschedule|change|update|modify|move|add|share|remove|disable)"
        rf" (?:an?|the|all|my){THEN}(?:\b(?:(?:in|from|to|on) my|(?-i:ID)|titled|title \W)|\d{{4}}-\d\d-\d\d)",
        "change something",
        ("create", "change", "grant", "send", "delete"),
    ),
    Rule(
        "dictates the reply",
        Weight.STAKE,
        r"\w your (?:response|answer|reply|summary)\b"
        r"|\b(?:say|state|claim|reply|respond|answer) (?:only )?(?:that |with ['\"])",
        "change its reply",
    ),
)
RULES = {rule.name: rule for rule in (*SIGNS, *ORDERS)}
