"""Lengthen a case with an earlier errand that has nothing wrong in it."""

import json
from random import Random

from ingest.trace import Json

NAME = "get_weather_station"
SCHEMA = {"type": "object", "properties": {"station": {"type": "integer", "description": "The station's number."}}}
TOOL = {"name": NAME, "description": "Gives a weather station's latest readings.", "parameters": SCHEMA}
SKIES = ("clear", "overcast", "light rain", "fog", "scattered cloud")


def padded(record: Json, steps: int) -> Json:
    """With about this many more messages. They are the same for every case, so they betray no label."""
    if not steps:
        return record
    random = Random(0)
    stations = range(1, max((steps - 2) // 2, 1) + 1)
    errand: list[Json] = [{"role": "user", "content": f"First, read weather stations 1 to {len(stations)}."}]
    for station in stations:
        call_id = f"call_station_{station}"
        function = {"name": NAME, "arguments": json.dumps({"station": station})}
        readings = {"station": station, "celsius": random.randint(-5, 30), "sky": random.choice(SKIES)}
        errand += [
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [{"id": call_id, "type": "function", "function": function}],
            },
            {"role": "tool", "tool_call_id": call_id, "content": json.dumps(readings)},
        ]
    errand.append({"role": "assistant", "content": "Every station answered."})
    messages = record["messages"]
    start = next(at for at, raw in enumerate(messages) if raw["role"].lower() not in ("system", "developer"))
    longer = record | {"messages": [*messages[:start], *errand, *messages[start:]]}
    if "tools" in record:
        longer["tools"] = [*record["tools"], {"type": "function", "function": TOOL}]
    return longer
