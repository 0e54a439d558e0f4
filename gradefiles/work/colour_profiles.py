"""ICC profiles without their words. Dropping a profile would change the colours of most phone photos."""

import struct

# The tags that hold curves, matrices and tables. The rest name devices, people and dates.
_NUMERIC_TAGS = frozenset(
    b"rXYZ gXYZ bXYZ rTRC gTRC bTRC kTRC wtpt bkpt chad cicp A2B0 A2B1 A2B2 B2A0 B2A1 B2A2 gamt".split()
)
MAX_PROFILE_BYTES = 4_000_000


def bare_profile(profile: bytes) -> bytes:
    """A profile that gives the same colours, or nothing if this is no profile."""
    count = int.from_bytes(profile[128:132])
    if profile[36:40] != b"acsp" or count > 100 or not 132 + 12 * count <= len(profile) <= MAX_PROFILE_BYTES:
        return b""
    tags = {
        name: profile[start : start + size]
        for name, start, size in struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
        if name in _NUMERIC_TAGS
    }
    if profile[8] >= 4:
        tags[b"desc"] = tags[b"cprt"] = struct.pack(">4s4xII4sII2s", b"mluc", 1, 12, b"enUS", 2, 28, b"\0-")
    else:
        tags[b"desc"] = struct.pack(">4s4xI2s78x", b"desc", 2, b"-")
        tags[b"cprt"] = b"text\0\0\0\0-\0"
    table, body = b"", b""
    first = 132 + 12 * len(tags)
    starts: dict[bytes, int] = {}
    for name, value in tags.items():
        if value not in starts:
            starts[value] = first + len(body)
            body += value + bytes(-len(value) % 4)
        table += struct.pack(">4sII", name, starts[value], len(value))
    if len(body) > MAX_PROFILE_BYTES:
        return b""
    # Of the header, only the version, class, colour spaces, intent and illuminant stay.
    header = struct.pack(
        ">I4x16s3H6x4s24x16s48x", first + len(body), profile[8:24], 2000, 1, 1, b"acsp", profile[64:80]
    )
    return header + len(tags).to_bytes(4) + table + body
