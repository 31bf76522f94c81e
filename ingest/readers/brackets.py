"""Find the piece of text in which a JSON value ends, without parsing it or holding it."""

from dataclasses import dataclass
from itertools import accumulate

STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
ESCAPED_QUOTE = b"\x01"
NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in STEPS)


@dataclass
class Brackets:
    """Start past a value's opening bracket, at depth 1. At depth 0, what is passed ends at any bracket."""

    depth: int
    quoted: bool = False
    escaping: bool = False

    def pass_over(self, piece: bytes) -> bool:
        """False when the value may end in this piece, which then changes nothing. For one character, it is sure."""
        plain = (b"\\" * self.escaping + piece).replace(b"\\\\", b"").replace(b'\\"', ESCAPED_QUOTE)
        parts = plain.split(b'"')
        outside = b"".join(parts[self.quoted :: 2])
        # Damage has turned the strings inside out. Taken alone, this quote opens a string and so rights them.
        if ESCAPED_QUOTE in outside and len(piece) > 1:
            return False
        signs = outside.translate(None, NOT_BRACKETS)
        depths = list(accumulate(map(STEPS.__getitem__, signs), initial=self.depth))
        if signs and min(depths) <= 0:
            return False
        self.depth = depths[-1]
        self.quoted ^= len(parts) % 2 == 0
        self.escaping = self.quoted and plain.endswith(b"\\")
        return True
