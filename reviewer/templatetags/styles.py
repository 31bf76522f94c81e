from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

# The files of static/css/, in the order of the cascade: what every page shares, then one for each subject.
STYLESHEETS = (
    "tokens.css",
    "elements.css",
    "layout.css",
    "parts.css",
    "forms.css",
    "projects.css",
    "runs.css",
    "triage.css",
    "triage-bar.css",
    "triage-columns.css",
    "timeline.css",
    "timeline-text.css",
    "timeline-verdict.css",
    "timeline-compare.css",
    "code.css",
    "notes.css",
    "codebooks.css",
    "studies.css",
    "questions.css",
    "results.css",
    "audit.css",
    "detectors.css",
    "judge.css",
    "gate.css",
    "policies.css",
    "alerts.css",
)

register = template.Library()


@register.simple_tag
def link_styles() -> str:
    urls = [(static(f"css/{name}"),) for name in STYLESHEETS]
    return format_html_join("\n", '<link rel="stylesheet" href="{}">', urls)


@register.simple_tag
def inline_styles() -> str:
    """For a report that must stand alone."""
    folder = settings.ASSETS / "static" / "css"
    return SafeString("\n".join((folder / name).read_text("utf-8") for name in STYLESHEETS))
