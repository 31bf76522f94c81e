"""Zstandard, which joined the standard library in Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZstdError = zstd.ZstdError
ZstdFile = zstd.ZstdFile
compress = zstd.compress
decompress = zstd.decompress

HEADER_BYTES = 18
DIFFERENCE_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.enable_long_distance_matching: 1,
    # 128 MB, the furthest back that a decompressor looks unless it is told otherwise.
    zstd.CompressionParameter.window_log: 27,
    # So that the wrong base is an error, and never another text.
    zstd.CompressionParameter.checksum_flag: 1,
}


def difference(text: bytes, base: bytes) -> bytes:
    """Compress a text that mostly repeats `base`. Only `patched` can read it."""
    return compress(text, options=DIFFERENCE_OPTIONS, zstd_dict=zstd.ZstdDict(base, is_raw=True).as_prefix)


def patched(base: bytes, data: bytes | memoryview) -> bytes:
    return decompress(data, zstd_dict=zstd.ZstdDict(base, is_raw=True).as_prefix)


def unpacked_size(header: bytes | memoryview) -> int:
    """From the first `HEADER_BYTES` of what `compress` made."""
    return zstd.get_frame_info(header).decompressed_size or 0
