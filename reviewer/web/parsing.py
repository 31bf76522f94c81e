from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from ingest import limits
from ingest.readers.native import too_deep


class ShallowJson(JSONParser):
    """Refuses nesting that would overflow the stack, here or in whatever walks the body later."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            data = super().parse(stream, media_type, parser_context)
            if not too_deep(data):
                return data
        except RecursionError:
            pass
        raise ParseError(f"The body is nested {limits.over('MAX_NESTING')}.")
