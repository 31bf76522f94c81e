"""Each subject offers `pages` and `api`, two thin doors to the same actions."""

from importlib import import_module

SUBJECTS = (
    "accounts",
    "alerts",
    "audit",
    "clearing",
    "codebooks",
    "comparison",
    "deletion",
    "detectors",
    "exports",
    "gate",
    "gate.policies",
    "judge",
    "notes",
    "operations",
    "overview",
    "pages",
    "projects",
    "projects.invitations",
    "projects.live",
    "projects.scores",
    "reading",
    "results",
    "results.checks",
    "results.rates",
    "studies",
    "timeline",
    "triage",
)

_modules = [import_module(f"reviewer.{subject}.urls") for subject in SUBJECTS]
pages = [route for module in _modules for route in module.pages]
api = [route for module in _modules for route in module.api]
