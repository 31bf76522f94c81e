"""What a timeline loads after its page: `?timeline=` names one of the parts below."""

from base64 import b64decode
from itertools import islice

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.template.loader import render_to_string

from reviewer.timeline.find import find
from reviewer.timeline.highlight import HIT, Mark
from reviewer.timeline.invisible import readable_json
from reviewer.timeline.notes import Notes
from reviewer.timeline.shown import MORE_ROWS, Shown
from reviewer.timeline.window import SIZE, Window, around, asked_for, number

MOST_HITS = 1000
LONGEST_SEARCH = 200
LONGEST_RAW = 100_000
PLAIN = "text/plain; charset=utf-8"


def fragment(request: HttpRequest, notes: Notes) -> HttpResponse:
    query = request.GET
    outline = notes.outline
    card = asked_for(query, outline)
    start = number(query, "start")
    stop = min(number(query, "stop", len(outline.steps)), len(outline.steps))
    match query["timeline"]:
        case "json":
            return HttpResponse(readable_json(outline.trace.record), "application/json")
        case "find":
            hits = list(islice(find(outline, query.get("find", "")[:LONGEST_SEARCH]), MOST_HITS + 1))
            return JsonResponse({"hits": [hit._asdict() for hit in hits[:MOST_HITS]], "more": len(hits) > MOST_HITS})
        case "earlier":
            return _steps(Window(notes, start, max(stop - SIZE, start), stop, stop))
        case "later":
            return _steps(Window(notes, start, start, min(start + SIZE, stop), stop))
        case "around":
            return _steps(around(notes, card))
        case part if card:
            return _of_card(str(part), query, Shown(card, notes))
    raise Http404


def _steps(window: Window) -> HttpResponse:
    return HttpResponse(render_to_string("timeline/_steps.html", {"window": window}))


def _of_card(part: str, query: QueryDict, shown: Shown) -> HttpResponse:
    card = shown.card
    field = number(query, "field", -1)
    start = number(query, "start")
    stop = number(query, "stop")
    has_field = 0 <= field < len(card.texts)
    if part == "card":
        if has_field and start <= stop <= len(card.texts[field].value):
            shown.hit = field, Mark(start, stop, HIT)
        template = "timeline/_card.html" if card.message else "timeline/_setup.html"
        return HttpResponse(render_to_string(template, {"shown": shown, "open": True}))
    if part == "text" and has_field:
        return HttpResponse(shown.text(field, start, stop))
    if part == "fields":
        return HttpResponse(shown.rows(start, stop, MORE_ROWS))
    if part == "raw":
        raw = readable_json(card.raw)
        rest = f"\n… {len(raw) - LONGEST_RAW:,} more characters. Shift+R opens the whole trace."
        return HttpResponse(raw[:LONGEST_RAW] + rest * (len(raw) > LONGEST_RAW), PLAIN)
    if part == "image" and start < len(card.attachments) and card.attachments[start].is_inline_image:
        return _image(card.attachments[start].source)
    raise Http404


def _image(data_url: str) -> HttpResponse:
    kind, _, data = data_url.removeprefix("data:").partition(";base64,")
    try:
        return HttpResponse(b64decode(data), kind)
    except ValueError:
        raise Http404 from None
