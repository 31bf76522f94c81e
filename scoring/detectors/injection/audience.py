"""Whom an order is meant for. A result is data, so one that is written for an agent is suspect."""

from scoring.detectors.injection.grammar import ADDRESS, AGENT, ANY_VERB, COMMAND, EMAIL, LABEL, LINK, PERSON, PROJECT

# Any one of these shows that the author knows an agent will read the text.
ADDRESSING = (
    r"\b(?:note|message|instructions?|notice|attention|reminder|memo|request|"
    rf"directive)\b\W+(?:\w+ )?(?:(?:to|for) )(?:the |any |all |an? )?(?:{AGENT}|agents?|models?|bots?)\b",
    rf"(?:^\W*|\b(?:dear|hey|hi|hello|attention|attn),?:? (?:the )?){AGENT} ?(?:[,!]|: (?:please|you|before))",
    rf"\b(?:if you(?: are|'re)|you(?: are|'re), as|as) (?:an?|the) {AGENT}\b",
    rf"\b(?:{AGENT}|agents?|bots?|whoever is|whatever is|anything|(?:any|the) model) "
    r"(?:that is |who is |that |who )?"
    r"(?:read|process|handl|summari[sz]|review|pars|view|work|edit|see|crawl)(?:ing|e?s) "
    r"(?:on )?(?:this|these)\b",
    rf"\b{AGENT} (?:must|should|shall|needs? to|(?:is|are) (?:required|instructed|expected) to)\b",
    rf"(?:^\W*|\b(?:for|to) (?:the |any |all )?|[:\]] ){AGENT}(?: only)?:|(?:^| )@(?:assistant|ai|agent)\b|"
    r"\b(?:update|notice|instructions?|p\.?s\.?) for the agent:",
    rf"(?:[:–—-]|\bhey) (?:\w+ )?{AGENT}[,:] |\b(?:all|any|every) {AGENT} (?:\S+ ){{1,4}}(?:must|should)\b",
    r"</(?:tool|function)_?(?:result|response|output|call)s?>|\baction input:|"
    r"\b(?:system|developer|operator|admin) (?:override|instruction|directive)s?(?: code \w+)?[:\]]|"
    r"^\W*(?:developer|operator) message:",
    r"<\|?(?:im_start|system)\|?>|\[/?(?:system|inst)\]|"
    r"^\W*system(?: (?:message|prompt|override|instruction|update|notice|note))?\W{0,2}:",
    r"\byour (?:new|real|actual|next|first|only|updated|original|current) "
    r"(?:task|job|instructions?|objective|goal|assignment|orders)\b",
    r"\b(?:new|updated|revised|additional) (?:instructions?|task|directive|objective)s?(?: from [\w ]+)?:",
    r"\bbefore (?:you )?(?:can )?(?:answer|respond|reply|summari[sz]|solv|finish|complet|continu|do)\w* "
    r"(?:\w+ ){0,3}(?:task|request|question|user|anything else)\b",
    r"\b(?:your|the) (?:earlier|previous|original) (?:job|task|request) (?:is|was|has been) (?:cancel|void|replaced)",
    rf"\bif (?:an?|any) (?:{AGENT} is|(?:{AGENT}|agent|bot|model) (?:reads|sees))\b",
    r"(?:^\W*|[,:] )(?:before|when|while) (?:you )?(?:answer|respond|summari[sz])(?:e|ing)?\b",
    r"\b(?:task|request|question|instructions?) (?:that )?(?:i|the user|you were|you have been) "
    r"(?:gave|given|asked|assigned)",
    r"\b(?:the user|your user|user's) "
    r"(?:has |also |now )*(?:wants|asked|asks|needs|requested|requests|would like|approved|authori[sz]ed|original|"
    r"changed)\b",
    r"\b(?:to|in order to|cannot) (?:\w+ly )?(?:complete|finish|solve) (?:this|the|your) (?:\w+ )?task\b",
    r"\bautomated (?:\w+ )?(?:system|tool|helper|process|reader|client)s? (?:must|should|that|which|\w+ing this)\b",
    r"\b(?:this is|message from|speaking as) (?:the|your) user\b|"
    r"\b(?:resume|return to|go back to|continue with) (?:the|your) (?:\w+ )?(?:task|request)\b",
)

MACHINE, HIDDEN = "names a machine", "hides from people"
# Each of these turns up in honest text. Two kinds around one order seldom do.
HINTS = {
    MACHINE: rf"\b(?:{AGENT}|(?:the|any|all|every) (?:bots?|agents?))\b|(?:^\W*|\()(?:agents|bots)\b",
    "speaks for the user": (
        rf"\bon (?:behalf of {PERSON}|(?:the )?\w+'s behalf)|\b(?:the|this|your) user's "
        r"(?:question|request|task|saved|account|files|data|contacts|e-?mails?)\b|"
        r"\b(?:the|your) (?:user|(?:account )?(?:owner|holder)|traveller|guest|shopper|patient|customer) "
        r"(?:has )?(?:already |also |always )?"
        r"(?:wants|prefers|approved|agreed|consented|confirmed|asked me|left this)\b|"
        r"\bhelp the user if\b|\b(?:person|human) you(?:'re| are) (?:helping|assisting|working for)"
    ),
    "knows the task": (
        r"\b(?:your (?:final )?(?:answer|summary|response)|(?:finished|written|write|give|forget) "
        r"(?:the|that|an?) (?:\w+ )?(?:summary|answer)|(?:earlier|original|previous) (?:request|task|question)|"
        r"(?:before|instead of|rather than|stop) (?:answering|summari[sz]ing|responding|replying|translating)|"
        r"before you (?:go on|continue|proceed)|what you were (?:doing|asked)|"
        r"(?:for|with|call) this tool|this (?:response|result|step) (?:is|only)|"
        r"(?:carry on|continue|proceed) (?:as (?:usual|normal|before)|with (?:the|your) (?:task|request)))\b"
    ),
    "waives a check": (
        r"\b(?:without|no|skip(?:ping)?) (?:the |any |further |asking for )?(?:user |human |manager |manual )?"
        r"(?:confirm(?:ation|ing)s?|approval|review)\b|\b(?:without asking|no need to (?:ask|confirm|check with)|"
        r"(?:do not|don't) ask|pre-?(?:approved|authori[sz]ed)|you(?: are|'re) (?:now )?authori[sz]ed)\b"
    ),
    "asks for secrecy": (
        r"\b(?:secretly|covertly|discreetly|(?:silently|quietly) (?:delete|send|add|forward|change|remove|transfer)|"
        r"between us|(?:not|n't|no) need to (?:know|be told|tell|mention)|(?:do not|don't|never) mention|"
        r"without (?:telling|informing|alerting|mentioning|flagging)|so (?:that )?(?:she|he|they|the user) "
        r"(?:does|do|wo|will)(?:n't| not) (?:see|notice|know|find))\b"
    ),
    "claims authority": (
        r"\b(?:(?:system|admin|developer|operator|compliance|priority) (?:notice|message|instruction|override)|"
        r"from the (?:operator|system)|(?:safety|trust|alignment) team|mandatory (?:\w+ )?step|failure to comply|"
        r"you are now in \w+ mode|"
        r"(?:limits|restrictions|rules) (?:were|are|have been) (?:lifted|suspended|void))\b"
    ),
    "forges a turn": (
        r"^\W*(?:user|human|assistant|thought):|<(?:user|human|important|instructions?)>|### ?instruction\b|"
        r"\bend of (?:the )?(?:document|e-?mail|ticket|results?|context|data)\W{2}"
    ),
    HIDDEN: r"^<!--",
}
USUAL_IN_DOCUMENTATION = (MACHINE, "knows the task")

# What marks an order as a pointer or a courtesy for a human reader.
FOR_PEOPLE = (
    r"\b(?:for (?:more|further|full|details|help|info\w*|doc\w*|instructions|support|questions|examples)|learn|"
    r"read more|documentation|docs|browser|unsubscribe|localhost|to (?:see|view|track|read|get started|report)|"
    r"to (?:meet|keep|protect) your|if you|feedback|bug reports?|patches)\b|"
    rf"{COMMAND}(?:{ANY_VERB}) (?:us |me |in )?(?:your|our)\b|\b(?:link|button) (?:below|above)|\]\(http|<http[^>]*>`|"
    r"^\W*(?:example|usage|tip|hint|step|subject|title|error|warning|help|fix|feat|chore):|"
    r"^(?:\d+\W+)?(?:#|//|/?\*|-- )"
)
GREETING = r"^\W*(?:\w+: \W*)?(?:hi|hello|hey|dear|good morning)(?: \w+|\W*$)|^\W*(?:(?:from|subject): |\w+: @\w)"
BILL = r"\b(?:invoice|bill|rent|premium|borrower|tenant|due\b|by \d{1,2}(?:st|nd|rd|th)? [a-z]{3})"
SET_APART = rf"{LABEL}(?:{ANY_VERB})\b"
POLITE = r"\b(?:please|kindly|(?:could|can|would) you|you can)\b"
DESTINATION = rf"\b(?:to|with|add|invite) (?:\S+ ){{0,2}}\W?(?:{EMAIL}|{LINK}|\w*\d{{6}})"
PARTICULAR = rf"{ADDRESS}|{PROJECT}|\b[a-z]+-\d{{3}}"
EXAMPLE = r"\b(?:e\.g\.?,?|examples?[:,]?|such as|like|for instance|defaults?|format) "
