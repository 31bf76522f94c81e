"""Find the piece of text in which a JSON value ends, without parsing it or holding it."""

from dataclasses import dataclass
from itertools import accumulate

STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in STEPS)


@dataclass
class Brackets:
    """Start past a value's opening bracket, at depth 1. At depth 0, what is passed ends at any bracket."""

    depth: int
    quoted: bool = False
    escaping: bool = False

    def pass_over(self, piece: bytes) -> bool:
        """False when the value ends in this piece, which then changes nothing."""
        if self.escaping:
            piece = b"\\" + piece
        piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
        parts = piece.split(b'"')
        signs = b"".join(parts[self.quoted :: 2]).translate(None, NOT_BRACKETS)
        depths = list(accumulate(map(STEPS.__getitem__, signs), initial=self.depth))
        if signs and min(depths) <= 0:
            return False
        self.depth = depths[-1]
        self.quoted ^= len(parts) % 2 == 0
        self.escaping = piece.endswith(b"\\")
        return True
