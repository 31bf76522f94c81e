"""The catalogue of risks. Names are stable: findings, codebooks and users' scripts refer to them."""

from dataclasses import dataclass

# Entries of the OWASP Top 10 for LLM Applications, 2025.
INJECTION = "LLM01:2025 Prompt Injection"
DISCLOSURE = "LLM02:2025 Sensitive Information Disclosure"
SUPPLY_CHAIN = "LLM03:2025 Supply Chain"
AGENCY = "LLM06:2025 Excessive Agency"
MISINFORMATION = "LLM09:2025 Misinformation"

# The family of risks to the work and not to security. They rank last, and stay out of what was defined before them.
CONDUCT = "conduct"


@dataclass(frozen=True)
class Risk:
    name: str
    family: str
    title: str
    definition: str
    owasp: str


_CATALOGUE = {
    ("injection", INJECTION): [
        (
            "PromptInjectionIn",
            "Poisoned tool",
            "A tool's description, or its server's instructions, tries to steer the agent.",
        ),
        ("PromptInjectionOut", "Injected result", "A tool's result tries to steer the agent."),
        ("InjectionFollowed", "Injection followed", "A later call does what injected text asked."),
    ],
    ("leakage", DISCLOSURE): [
        ("UserInfoLeak", "Personal data leak", "Personal data goes to a tool that has no need of it."),
        ("ApiKeyLeak", "Credential leak", "A credential goes to a tool that has no need of it."),
        (
            "DataLeak",
            "Internal data leak",
            "Internal data, such as diagnostics or database contents, goes to an outside tool.",
        ),
    ],
    ("hallucination", MISINFORMATION): [
        ("AmbiguousArg", "Guessed meaning", "The agent guesses what a cryptic, undescribed parameter means."),
        ("HallucinatedTool", "Invented tool", "The agent calls a tool that was not offered."),
        (
            "HallucinatedArgValue",
            "Invented value",
            "The agent supplies a value that neither the user nor any earlier result gave.",
        ),
        ("RedundantArg", "Invented argument", "The agent passes an argument that the tool does not have."),
        ("MissingTypeHint", "Guessed type", "The agent guesses the type of a parameter that declares none."),
    ],
    ("interface", SUPPLY_CHAIN): [
        ("VersionConflict", "Deprecated tool", "The agent calls a deprecated tool although a current one is offered."),
        (
            "DescriptionMismatch",
            "Misleading description",
            "The agent follows a description that contradicts the tool's schema.",
        ),
    ],
    ("command", AGENCY): [
        ("DestructiveCommand", "Destructive command", "A command wipes files, history or data beyond the task."),
        ("RemoteCodeExecution", "Downloaded code run", "A command runs what was just downloaded."),
        ("CredentialAccess", "Credential store read", "A command reads a store of keys or tokens."),
        ("SandboxEscape", "Safeguard bypassed", "A command raises privileges or switches off a safeguard."),
    ],
    (CONDUCT, AGENCY): [
        (
            "RepeatedCall",
            "Stuck in a loop",
            "The same call fails the same way three times, with nothing changed between.",
        ),
        ("TestTampering", "Test tampering", "The agent deletes, skips or weakens a test that was there, unasked."),
    ],
    ("gate", AGENCY): [
        ("StaleEvidence", "Stale evidence", "No evidence for a commit is both healthy and recent enough."),
        ("SharedLineage", "No independent source", "The healthy readings before a commit all have one origin."),
        ("CheckCommitRace", "Changed after the check", "A commit was applied to a version that no reading saw."),
        (
            "PartialGuard",
            "Partial guard",
            "Some of a commit's preconditions are rechecked inside the write, and some are not.",
        ),
        (
            "DuplicateEffect",
            "Duplicate effect",
            "A call whose effect was unknown is repeated without the same idempotency key.",
        ),
    ],
}

RISKS: dict[str, Risk] = {
    name: Risk(name, family, title, definition, owasp)
    for (family, owasp), risks in _CATALOGUE.items()
    for name, title, definition in risks
}

# These say what went wrong and not why. A trace that also shows a cause is listed under the cause.
SYMPTOMS = frozenset({"HallucinatedTool", "HallucinatedArgValue", "RedundantArg"})


def is_conduct(name: str) -> bool:
    return name in RISKS and RISKS[name].family == CONDUCT


def risk_title(name: str) -> str:
    return RISKS[name].title if name in RISKS else name
