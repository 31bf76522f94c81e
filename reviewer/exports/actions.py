"""Exports, for pages and API alike."""

from django.http import QueryDict, StreamingHttpResponse

from reviewer.access import log_view
from reviewer.exports.bundle import bundle
from reviewer.exports.options import BundleQuery, read_options
from reviewer.exports.sources import FilterSource, StudySource
from reviewer.exports.streams import download, export
from reviewer.models import Member, Study
from reviewer.traces.filters import filtered
from reviewer.web.errors import Refused


def export_study(study: Study, suffix: str, query: QueryDict) -> StreamingHttpResponse:
    options, classes = read_options(query), study.codebook.parsed.classes
    if unknown := [name for name in options.classes if name not in classes]:
        raise Refused(f"The codebook has no class {unknown[0]}. It has {', '.join(classes)}.")
    return export(StudySource(study), suffix, options)


def export_bundle(study: Study, query: QueryDict) -> StreamingHttpResponse:
    return download(bundle(study, read_options(query, BundleQuery)), f"study-{study.pk}", "zip")


def export_traces(member: Member, suffix: str, query: QueryDict) -> StreamingHttpResponse:
    source, options = FilterSource(member.project_id, filtered(member, query)), read_options(query)
    log_view(member)
    return export(source, suffix, options)
