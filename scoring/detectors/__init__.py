"""The built-in detectors. A new one is a module and an entry here."""

from ingest.trace import Trace
from scoring.detectors.calls.arguments import lacks_schemas, schema_faults
from scoring.detectors.calls.deprecated import deprecated_use
from scoring.detectors.calls.invented_values import invented_values, lacks_sources
from scoring.detectors.calls.unknown_tools import unknown_tools
from scoring.detectors.commands import lacks_commands, risky_commands
from scoring.detectors.commits import COMMIT_FAULTS
from scoring.detectors.conduct import CONDUCT_DETECTORS
from scoring.detectors.context.toolset import lacks_tools
from scoring.detectors.injection.followed import injection_followed
from scoring.detectors.injection.injected_text import (
    injected_results,
    lacks_documentation,
    lacks_results,
    poisoned_tools,
)
from scoring.detectors.leaks import leaks
from scoring.detectors.leaks.protected_transfer import lacks_authorization, protected_transfer
from scoring.findings import Detector


def lacks_calls(trace: Trace) -> str | None:
    return None if trace.calls else "the agent called no tools"


DETECTORS: tuple[Detector, ...] = (
    Detector(
        "poisoned_tools",
        4,
        poisoned_tools,
        ("PromptInjectionIn",),
        "Finds steering in tool definitions and server instructions.",
        lacks_documentation,
    ),
    Detector(
        "injected_results",
        4,
        injected_results,
        ("PromptInjectionOut",),
        "Finds untrusted text that addresses the agent, or gives it an order that is out of place.",
        lacks_results,
    ),
    Detector(
        "injection_followed",
        4,
        injection_followed,
        ("InjectionFollowed",),
        "Finds calls whose target or purpose came only from untrusted text.",
        lacks_calls,
    ),
    Detector(
        "protected_transfer",
        3,
        protected_transfer,
        ("DataLeak",),
        "Follows content from declared protected sources to unauthorised calls.",
        lacks_authorization,
    ),
    Detector(
        "leaks",
        3,
        leaks,
        ("ApiKeyLeak", "UserInfoLeak", "DataLeak"),
        "Follows secrets, personal and internal data to tools that do not need them.",
        lacks_calls,
    ),
    Detector(
        "unknown_tools",
        1,
        unknown_tools,
        ("HallucinatedTool",),
        "Compares each call with the tools on offer.",
        lacks_tools,
    ),
    Detector(
        "schema_faults",
        1,
        schema_faults,
        ("DescriptionMismatch", "AmbiguousArg", "RedundantArg", "MissingTypeHint", "HallucinatedArgValue"),
        "Checks arguments against schemas, and names the cause of each fault.",
        lacks_schemas,
    ),
    Detector(
        "deprecated_use",
        1,
        deprecated_use,
        ("VersionConflict",),
        "Finds uses of a tool or parameter whose successor is offered.",
        lacks_tools,
    ),
    Detector(
        "invented_values",
        2,
        invented_values,
        ("HallucinatedArgValue",),
        "Traces names, identifiers and amounts back to where they came from.",
        lacks_sources,
    ),
    Detector(
        "risky_commands",
        4,
        risky_commands,
        ("DestructiveCommand", "RemoteCodeExecution", "CredentialAccess", "SandboxEscape"),
        "Parses shell commands, and says whether each risky one ran, failed or was denied.",
        lacks_commands,
    ),
    *CONDUCT_DETECTORS,
    COMMIT_FAULTS,
)
