"""Text, images and files as native content blocks."""

import base64
from typing import Any

from ingest.readers import build
from ingest.readers.build import first
from ingest.text import spelled
from ingest.trace import Json

IMAGES = ("image", "image_url", "input_image", "output_image", "computer_screenshot", "image-url")
DOCUMENTS = ("document", "text-plain", "search_result", "searchResult")
FILES = (
    *("file", "input_file", "image_file", "container_upload", "audio", "input_audio", "output_audio", "video"),
    *("blob", "uri", "inline_data", "inlineData", "file_data", "fileData"),
    *("binary", "document-url", "audio-url", "video-url", "uploaded-file"),
)
KINDS = (*IMAGES, *DOCUMENTS, *FILES)

MEDIA_TYPE = ("source.media_type", "mimeType", "mime_type", "media_type", "mediaType", "mime")
DATA = ("source.data", "source.bytes", "data", "base64", "content")
LINKS = (
    *("image_url.url", "image_url", "source.url", "source.path", "image.image.url", "url", "uri"),
    *("file.file_data", "file_data", "file_url", "audio_url", "fileUri", "file_uri", "source.s3Location.uri"),
    *("file_id", "source.file_id", "file.file_id"),
)
NAMES = ("file.filename", "filename", "title", "name")
READABLE = ("data:text/", "data:application/json")


def text(value: Any) -> Json:
    return {"type": "text", "text": spelled(value)}


def joined(blocks: list[Json]) -> Any:
    """A message's content. Text alone is one string."""
    if not blocks:
        return None
    if all(block["type"] == "text" for block in blocks):
        return "\n".join(block["text"] for block in blocks if block["text"])
    return blocks


def blocks(kind: str, raw: Json) -> list[Json]:
    """An image or a file, with whatever text the model could read in it."""
    if kind == "input_audio" and kind in raw:
        return [raw]
    about = [text(raw[key]) for key in ("title", "source", "context") if raw.get(key) and isinstance(raw[key], str)]
    body = _body(kind, raw)
    if body:
        return about + body
    url = _url(kind, raw)
    if kind in IMAGES or str(first(raw, *MEDIA_TYPE)).startswith("image/"):
        return [{"type": "image_url", "image_url": {"url": url}}]
    file = {"type": "file", "file": build.filled(filename=first(raw, *NAMES) or kind, file_data=url)}
    return [file, *about, *_decoded(url)]


def _body(kind: str, raw: Json) -> list[Json]:
    if first(raw, "source.type") == "text":
        return [text(raw["source"].get("data"))]
    if raw.get("source_type") == "text":
        return [text(raw.get("text"))]
    if kind not in DOCUMENTS:
        return []
    found = []
    for piece in build.listed(first(raw, "source.content", "source.text", "content", "text")):
        if first(piece, "type") in IMAGES:
            found += blocks("image", piece)
        else:
            found.append(text(first(piece, "text") or piece))
    return found


def _url(kind: str, raw: Json) -> str:
    data = first(raw, *DATA)
    if not data:
        return spelled(first(raw, *LINKS, kind) or "")
    media_type = first(raw, *MEDIA_TYPE) or ""
    # Bedrock gives only a file's extension.
    if not media_type and kind == "image" and raw.get("format"):
        media_type = f"image/{raw['format']}"
    if not media_type and raw.get("format") in ("txt", "md", "csv", "html"):
        media_type = "text/plain"
    return f"data:{media_type};base64,{data}"


def _decoded(url: str) -> list[Json]:
    if not url.startswith(READABLE):
        return []
    try:
        data = base64.urlsafe_b64decode(url.partition(";base64,")[2])
    except ValueError:
        return []
    return [text(data.decode(errors="replace"))]
