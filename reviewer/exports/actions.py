"""Exports, for pages and API alike."""

from itertools import chain

from django.http import QueryDict, StreamingHttpResponse

from reviewer.access import log_view
from reviewer.exports.bundle import bundle
from reviewer.exports.serializers import BundleQuery, ExportQuery
from reviewer.exports.sources import FilterSource, StudySource
from reviewer.exports.streams import download, export
from reviewer.models import Member, Study
from reviewer.traces.fields import ROW_FIELDS, fields_named
from reviewer.traces.filters import filtered
from reviewer.traces.overlap import NoDeletion
from reviewer.traces.query import read
from reviewer.web.errors import Refused
from reviewer.web.validation import valid
from scoring.corpus.options import Options


def export_study(study: Study, suffix: str, query: QueryDict) -> StreamingHttpResponse:
    options = _options(ExportQuery, query)
    classes = study.codebook.parsed.classes
    unknown = [name for name in options.classes if name not in classes]
    if unknown:
        raise Refused(f"The codebook has no class {unknown[0]}. It has {', '.join(classes)}.")
    return export(StudySource(study), suffix, options, NoDeletion(study.project_id))


def export_bundle(lead: Member, study: Study, query: QueryDict) -> StreamingHttpResponse:
    with NoDeletion(study.project_id):
        content = bundle(lead, study, _options(BundleQuery, query))
        first = next(content)  # by which time every trace has been read
    return download(chain([first], content), f"study-{study.pk}", "zip")


def export_traces(member: Member, suffix: str, query: QueryDict) -> StreamingHttpResponse:
    source = FilterSource(member.project_id, filtered(member, query))
    options = _options(ExportQuery, query)
    guard = NoDeletion(member.project_id)
    columns = fields_named(member, [name for name in read(query).get("column", ()) if name not in ROW_FIELDS])
    log_view(member)
    return export(source, suffix, options, guard, columns)


def _options(serializer: type[BundleQuery], query: QueryDict) -> Options:
    given = valid(serializer, query)
    if given.get("split") and not given["test_percent"]:
        raise Refused("split: Set test_percent too, or there is no split to choose from.")
    classes = tuple(given.pop("class", ()))
    training = given.pop("preset", "") == "training"
    return Options(classes=classes, training=training, **given)
