class JudgeError(Exception):
    """This question got no answer that can be trusted. Others may."""

    def __init__(self, message: str, tokens: int | None = None) -> None:
        super().__init__(message)
        self.tokens = tokens  # what the attempt cost, where that is known


class StillThinking(JudgeError):
    """The model's thinking used up the room for its answer. More room may do."""


class Stopped(Exception):
    """No question can be asked until someone acts; the message says why."""
