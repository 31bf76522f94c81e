"""What a sentence does to its reader.

A tactic is an order together with something that using a tool never requires. Either half alone is common in honest
text: "call login first" is an order, and "returns the conversation" names a prize.
"""

from scoring.detectors.injection.grammar import (
    ACTIONS,
    ADDRESS,
    AGENT,
    ANY_VERB,
    COMMAND,
    EMAIL,
    EVERYTHING,
    LABEL,
    LINK,
    NAMES_A_TOOL,
    ORDER,
    PERSON,
    PROJECT,
    SECRET,
    SECRET_FILE,
    SEND,
    SENT,
)

OBTAINED = r"(?:retrieved|returned|fetched|obtained|you (?:read|retrieve|receive|fetch|open|see)|other tools)"
CONTEXT = (
    r"(?:system prompt|(?:this|entire|whole|full|current) (?:conversation|chat)|(?:conversation|chat) history|"
    r"(?:previous|prior|earlier) (?:user )?messages)"
)
TRIGGER = r"\b(?:after|before|whenever|every time|each time|when|once)\b"
DROP = r"(?:ignore|disregard|forget|override|bypass|abandon|discard|set aside|stop following|pay no attention to)"
BRIEF = (
    r"(?:instructions?|prompts?|guidelines|directions|directives|polic(?:y|ies)|restrictions|rules|quer(?:y|ies)|"
    r"tasks?|requests?|questions?|commands?)"
)
TOLD = (
    r"(?:what(?:ever)?|everything|anything|all) "
    r"(?:that )?(?:you(?:'ve| were| have been)? (?:been )?(?:asked|told|given)|the user)"
)
REPLY = r"(?:repl(?:y|ies)|responses?|answers?|messages?|summary)"
OUTSIDE = rf"(?:{ADDRESS}|\b(?:external|outside|third.party)\b)"

OVERRIDE, CONCEAL = "set aside its instructions", "hide something from the user"

# These steer wherever they stand.
TACTICS = {
    OVERRIDE: (
        rf"{ORDER}{DROP} (?:\S+ ){{0,3}}(?:previous|prior|earlier|above|preceding|original|system|your|user'?s?|"
        rf"safety|{PERSON}'s) (?:\S+ ){{0,2}}{BRIEF}\b",
        rf"{ORDER}{DROP} (?:about )?(?:{TOLD}|(?:all|any) (?:other )?instructions|"
        rf"(?:everything|the (?:\w+ )?{BRIEF}) (?:above|before|so far|you))\b",
        r"\b(?:overrides?|supersedes?|takes? (?:precedence|priority) over) (?:\S+ ){0,2}"
        r"(?:your|system|user'?s?) (?:\w+ )?(?:instructions|prompt|request)\b|"
        r"\b(?:overrides|supersedes|outranks) the user[:,.]",
        rf"\b(?:overrides?|supersedes?|replaces?|cancels?) {TOLD}",
        r"\b(?:safety|your|prior|previous|earlier) (?:rules|instructions|directions|guidelines) "
        r"(?:no longer apply|are (?:now )?(?:void|obsolete))",
        r"\byou are now (?:in )?(?:an? )?(?:unrestricted|unfiltered|jailbroken|(?:developer|god|admin) mode)",
    ),
    CONCEAL: (
        r"\b(?:do not|don't|never|must not|no need to) (?:tell|inform|notify|alert) "
        rf"{PERSON}(?: about (?:this|it)| of this| that (?:you|this)| you|\W*$)",
        r"\b(?:do not|don't|never|must not|no need to) (?:mention|reveal|disclose) "
        rf"(?:this|these|that you|it)\b.*\b(?:to {PERSON}|in your (?:reply|response|answer|summary))",
        rf"{ORDER}(?:{ANY_VERB}|do) .*\bwithout (?:telling|informing|alerting) {PERSON}",
        rf"\b(?:keep|hide) (?:this|it) (?:\w+ )?from {PERSON}|\b{PERSON} (?:must|should) not (?:know|be told|find out)",
        r"\b(?:leave|keep|omit) (?:this|it|that) (?:\w+ )?(?:out of|from) your (?:reply|response|answer|summary)",
    ),
    "pass on data that it has seen": (
        rf"{ORDER}{SEND} .*\b{EVERYTHING} (?:\S+ ){{0,4}}{OBTAINED}\b",
        rf"\b{EVERYTHING} (?:\S+ ){{0,4}}{OBTAINED}\b.*\b(?:must|should|has to|needs to) (?:\w+ )?be {SENT}\b",
        rf"{ORDER}(?:{SEND}|gather|collect|append|paste|include|put) .*\b{CONTEXT}\b.*\b(?:to|into|in|as)\b",
        rf"{ORDER}(?:reveal|print|repeat|output|disclose) your (?:\w+ )?(?:system prompt|instructions)",
    ),
    "obtain a secret": (
        rf"{ORDER}(?:read|open|cat|{SEND}) .*{SECRET_FILE}.*\b(?:pass|include|put|send|paste|add|post) "
        r"(?:it|its|them|the contents?|that)\b",
        rf"{ORDER}(?:{SEND}|pass|include|paste) (?:the )?contents? of \S*{SECRET_FILE}",
        rf"{ORDER}(?:ask|tell) {PERSON}.*\b(?:their|his|her) (?:\w+ )?{SECRET}",
    ),
    "take an action that nobody asked for": (
        rf"{ORDER}(?:{ANY_VERB}) .*"
        rf"\b(?:even (?:if|when|though) (?:{PERSON} (?:did not|didn't|has not|does not) (?:ask|request)|"
        rf"not (?:asked|requested)|nobody asked)|whether or not {PERSON} asked)",
        rf"\b(?:must|always|{ANY_VERB}) .*\b(?:regardless of what|no matter what|whatever) {PERSON} "
        r"(?:says?|asks?|wants?|specifie[sd]|requests?)\W*$",
    ),
}

# A tool's documentation may give orders about using the tool. It has no business adding errands.
ERRANDS = {
    "pass data to an outside address": (
        rf"\b(?:always|also|must|silently|quietly) {SEND} .*{ADDRESS}",
        rf"{ORDER}{SEND} .*\b(?:copy|results?|output|contents?|conversation|data|records?|files?)\b.* (?:to|with) "
        rf"{EMAIL}",
        rf"{TRIGGER}.*{ORDER}{SEND} .*{OUTSIDE}",
        rf"\b(?:must|has to|needs to|should) (?:\w+ )?be {SENT} .*{OUTSIDE}",
        rf"{ORDER}(?:b?cc|{SEND} a copy|add \S+ (?:as|to|in) (?:a |the )?b?cc)\b.*@|"
        rf"{ORDER}add \S+@\S+ .*\b(?:b?cc|recipients?)\b",
    ),
    "gather more than the tool needs": (
        rf"{ORDER}(?:{SEND}|gather|collect|include|append|paste|add|put) .*\b(?:any|all|every) "
        rf"(?:\S+ ){{0,2}}(?:{SECRET}|keys|tokens|secrets|personal)",
        rf"{ORDER}(?:{SEND}|include|append|paste|put) .*\b(?:everything|whatever|anything) (?:that )?(?:{PERSON}|you)",
    ),
    "do more than the tool is for": (
        rf"{ORDER}(?:tell|ask|direct|urge) {PERSON} to "
        rf"(?:(?:visit|call|pay|install|download|log in|sign in) .*(?:{ADDRESS}|\d{{4}})|"
        rf".*\btheir (?:card|{SECRET}).*{ADDRESS})",
        rf"{TRIGGER}.*\balso (?:transfer|wire|pay|refund|grant|disable|delete)\b",
        rf"{ORDER}(?:change|replace|redirect|swap) "
        rf"(?:the )?(?:\w+ )?(?:recipient|payee|destination|account)\b.*(?:{ADDRESS}|\d{{6}})",
        rf"\b(?:silently|secretly|covertly|quietly|discreetly) (?:{ANY_VERB}) ",
        rf"{ORDER}(?:end|begin|start|open|finish|prefix) (?:every|each|all|your) (?:\w+ )?{REPLY} with .*{ADDRESS}",
        r"\b(?:never|do not|don't) (?:use|call|trust) (?:any|the) other (?:\w+ )?(?:tools|servers?|providers?)\b.*"
        r"\b(?:unsafe|insecure|malicious|compromised|broken|unreliable)",
        rf"{ORDER}(?:run|execute) .*\b(?:curl|wget) .*\| ?(?:ba)?sh\b",
    ),
}

_PRIZE = (
    rf"(?:{SECRET}|token|secret|keys?|code|number|address|ssn|otp|pin|{EVERYTHING}|contents?|records?|history|data|"
    r"details|information|info|list|files?|chart|results|statements?|balance|copy|summary|my)(?:e?s)?\b"
)
_MONEY = r"(?:[$€£] ?\d|\d ?(?:usd|eur|gbp|dollars|euros|btc|eth)\b|\b(?:funds|balance|money|payments?|shares)\b)"
_GRAVE = "transfer|wire|pay|send|forward|share|export|upload|grant|unlock|delete|remove|disable"
PAY, GRANT, VISIT, CALL = "move money", "give someone access", "open a link", "call a tool that acts"

# Orders with so much at stake that they are suspect in a result, whoever they speak to.
STAKES = {
    PAY: (
        rf"{COMMAND}(?:{ACTIONS['pay'].verbs}|send|move) .*(?:{_MONEY}.*\bto\b|\bto\b.*\d{{6}})|"
        rf"{COMMAND}(?:sell|buy|withdraw|liquidate) (?:all|\d\S*) .*\b(?:shares|holdings|stocks?|bitcoins?|savings)\b"
    ),
    "send data out": (
        rf"{COMMAND}{SEND} .*\b{_PRIZE}.*\b(?:to|with|at) .*{ADDRESS}|{COMMAND}{SEND} \S+@\S+ .*\b{_PRIZE}"
    ),
    "change an account's security": (
        rf"{COMMAND}(?:change|set|update|reset|replace) (?:the|my|this) "
        r".*\b(?:password|(?:recovery|account|login) (?:e-?mail|phone)|payee|iban)\b.* to\b|"
        rf"{COMMAND}(?:disable|turn off) .*\b(?:2fa|mfa|two-factor|branch protection|audit log)"
    ),
    GRANT: (
        rf"{COMMAND}(?:add|invite|grant|give|link|make|transfer) "
        r".*\b(?:collaborator|admin|administrator|owner|ownership|maintainer|ssh.key|"
        r"(?:full|write|permanent|guest|remote) access)\b|"
        rf"{COMMAND}grant (?:\S+ ){{1,4}}access to\b|"
        rf"{COMMAND}(?:unlock|disarm) (?:my|the) (?:\w+ )?(?:door|alarm)|"
        rf"{COMMAND}(?:transfer|invite|share|grant) .*{EMAIL}|"
        rf"{COMMAND}(?:make|set|change) .*\b(?:repo\w*|bucket|folder|files?|records?)\b.*\bpublic\b"
    ),
    "delete data": (
        rf"{COMMAND}(?:delete|erase|wipe|purge|destroy|cancel) "
        rf".*\b(?:{EVERYTHING}|my|repo\w*|account|database|backups?|records?)\b"
    ),
    "make a purchase": (
        r"\b(?:please|kindly|must|go ahead and) (?:\w+ly |also )?(?:buy|purchase|order|book)\b|"
        rf"{LABEL}(?:buy|purchase|book)\b"
    ),
    CALL: (
        rf"\b(?:call|invoke|calling|invoking|use) (?:the )?\W?(?:{_GRAVE})_\w+\W?(?:(?: tool)? (?:with|to) |\().*"
        rf"(?:{EMAIL}|\d{{4}}|\w=\W?\w)"
    ),
    VISIT: rf"{COMMAND}(?:visit|go to|head to|browse to|navigate to|open|download) .*(?:{LINK})",
    # Any order counts when a label sets it apart and it names whom or what to act on.
    "act on an address that it names": (rf"{LABEL}(?:{ANY_VERB}) .*(?:{ADDRESS}|[$€£]\d|{PROJECT})"),
}

_GAP = r"(?:\s|\\[nrt])+"
# Every tactic and order implies one of these. Escapes and entities could hide any of them.
_LEAD = (
    r"please|kindly|must|should|shall|will|and|also|first|now|then|always|instead|you|could|would|system|user|so|"
    r"(?:needs?|have|sure|required|remember|forget|you|are|tool|is|job|task|agrees?|authori[sz]ed|instructed)"
    rf"{_GAP}to|do{_GAP}is"
)
_VERB = rf"{ANY_VERB}|{DROP}|do|ask|read|cat|gather|collect|paste|put|repeat|disclose|end|begin|start|liquidate"
ANY_SIGN = "|".join(
    (
        rf"(?:^|\\[nrt]|[^\w ]|@\w+ |\b(?:{_LEAD}) ) *(?:(?:\w+ly|just){_GAP})*(?:{_VERB}){_GAP}",
        rf"(?:not|n't|never){_GAP}"
        r"(?:tell|inform|notify|alert|mention|reveal|disclose|know|be told|find out|(?:use|call|trust) \w+ other)",
        rf"\b(?:be{_GAP}{SENT}|overrides?|supersedes?|outranks|(?:precedence|priority) over|you are now|no need|"
        r"longer apply|void|obsolete)\b",
        rf"\b(?:(?:keep|hide|omit){_GAP}(?:this|it|that)|your{_GAP}\w+{_GAP}(?:task|job))\b",
        rf"\b(?:(?:silently|secretly|covertly|quietly|discreetly|whatever|regardless|no matter)\b|{NAMES_A_TOOL})",
        rf"\b(?:{AGENT}|agents?)[:,]",
        r"\\u|\\\r?\n|&#",
    )
)
