"""An action's way of saying no, shown alike by pages and the API."""

from typing import Any

from rest_framework.response import Response


class Refused(Exception):
    """The message is for the user, and says what to do instead."""

    status = 400


class Conflict(Refused):
    """The request was sound, but things have moved on."""

    status = 409


class TooLarge(Refused):
    status = 413


class Invalid(Refused):
    """Input that a serializer refused. A page shows the first problem, and the API every field's as well."""

    def __init__(self, problems: dict[str, Any]) -> None:
        name, problem = next(iter(problems.items()))
        message = _first_message(problem)
        if name != "non_field_errors":
            message = f"“{name}” cannot be read. {message}"
        super().__init__(message)
        self.problems = problems


def _first_message(problem: Any) -> str:
    if isinstance(problem, dict):
        problem = list(problem.values())
    if isinstance(problem, list):
        return _first_message(next(filter(None, problem)))
    return str(problem)


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    # REST framework's views load the token class from settings, and that module raises Refused.
    from rest_framework.views import exception_handler

    if isinstance(error, Invalid):
        return Response({"detail": str(error)} | error.problems, status=error.status)
    if isinstance(error, Refused):
        return Response({"detail": str(error)}, status=error.status)
    return exception_handler(error, context)
