"""A bare list of messages or Responses items, as LangChain and the Agents SDK save a history."""

from ingest.readers import build
from ingest.readers.conversation.exchange import exchange
from ingest.readers.conversation.messages import is_item, is_message
from ingest.readers.conversation.order import oldest_first
from ingest.readers.format import Log, Skipped
from ingest.readers.formats import mini_swe_agent, swe_agent
from ingest.readers.formats.langchain import model_name, totals
from ingest.trace import Json


def _is_metadata(entry: Json) -> bool:
    return entry.keys() == {"metadata"} and isinstance(entry["metadata"], dict)


def recognises(entry: Json) -> bool:
    return is_message(entry) or _is_metadata(entry)


def convert(entries: list[Json], skipped: Skipped) -> Json | None:
    if not any(map(is_message, entries)):
        skipped["entries that are not messages"] += len(entries)
        return None
    if mini_swe_agent.shows_commands(entries):
        return mini_swe_agent.convert({"messages": entries}, skipped)
    if swe_agent.is_history(entries):
        return swe_agent.convert({"history": entries}, skipped)
    history = [_readable(entry) for entry in entries if not _is_metadata(entry)]
    metadata = {key: value for entry in entries if _is_metadata(entry) for key, value in entry["metadata"].items()}
    found = exchange(oldest_first(history), None, skipped)
    return build.trace(found.sent, model=model_name(history), tools=found.tools, metadata=totals(history) | metadata)


def _readable(entry: Json) -> Json:
    return entry if is_message(entry) or is_item(entry) else build.unread("an entry that is not a message", entry)


LOG = Log("Message list", recognises, convert, one_per_array=True)
