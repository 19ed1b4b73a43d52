"""Makes clips, some of them as only a camera would."""

from __future__ import annotations

import os
import struct
import subprocess
from fractions import Fraction
from pathlib import Path


def film(
    path: Path,
    rate: Fraction | int,
    frames: int,
    timecode: str | None,
    *options: str,
    has_sound: bool = False,
    filters: str = "null",
) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [os.environ.get("RUSHES_FFMPEG", "ffmpeg"), "-v", "error", "-nostdin"]
    command += ["-f", "lavfi", "-i", f"testsrc2=size=320x180:rate={rate}"]
    if has_sound:
        command += ["-f", "lavfi", "-i", f"sine=r=48000:d={float(frames / Fraction(rate))}"]
        command += ["-ac", "2", "-c:a", "pcm_s16le"]
    command += ["-vf", f"trim=end_frame={frames},{filters}", "-c:v", "mpeg4"]
    command += ["-timecode", timecode] if timecode else []
    # Without its name, one clip would be a copy of another.
    command += ["-metadata", f"title={path.parent.name} {path.name}", "-f", "mov"]
    subprocess.run([*command, *options, str(path)], check=True, timeout=120)
    return path


def patch_timecode_track(path: Path, box: bytes, offset: int, value: bytes) -> None:
    """That track is the last, so each of its boxes is the last of its kind."""
    movie = bytearray(path.read_bytes())
    at = movie.rindex(box) + offset
    movie[at : at + len(value)] = value
    path.write_bytes(movie)


def count_timecode_at(path: Path, fps: int) -> Path:
    """FFmpeg would only give the track the picture's rate."""
    patch_timecode_track(path, b"stsd", 36, struct.pack(">II", 1000 * fps, 1000))
    return path


def film_as_sony(path: Path, frames: int, timecode: str) -> Path:
    """At 25, with its timecode only in an `rtmd` track."""
    film(path, 25, frames, "00:00:00:00")
    hours, minutes, seconds, frame = map(int, timecode.split(":"))
    sample = struct.pack(">I4s5x5B10x", 28, b"free", hours, minutes, seconds, 0, frame)
    patch_timecode_track(path, b"stsd", 16, b"rtmd")
    patch_timecode_track(path, b"stsz", 8, struct.pack(">I", len(sample)))
    patch_timecode_track(path, b"stco", 12, struct.pack(">I", path.stat().st_size))
    path.write_bytes(path.read_bytes() + sample)
    return path


def write_dng(path: Path, timecode: str, fps: int) -> None:
    """One grey CinemaDNG frame."""
    byte, short, long, fraction = 1, 3, 4, 10
    width, height = 32, 16
    samples = struct.pack("<H", 20_000) * (width * height)
    label_at = 8 + len(samples)
    values = bytes.fromhex(timecode.replace(":", ""))[::-1] + struct.pack("<4xii", fps, 1)
    entries = [
        (256, long, 1, width),
        (257, long, 1, height),
        (258, short, 1, 16),
        (259, short, 1, 1),
        (262, short, 1, 32_803),
        (273, long, 1, 8),
        (277, short, 1, 1),
        (278, long, 1, height),
        (279, long, 1, len(samples)),
        (33_421, short, 2, 0x0002_0002),
        (33_422, byte, 4, 0x0201_0100),
        (50_706, byte, 4, 0x0401),
        (51_043, byte, 8, label_at),
        (51_044, fraction, 1, label_at + 8),
    ]
    directory = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    header = struct.pack("<4sI", b"II*\0", label_at + len(values))
    path.parent.mkdir(parents=True, exist_ok=True)
    count = struct.pack("<H", len(entries))
    path.write_bytes(header + samples + values + count + directory + bytes(4))


def record(
    path: Path, rate_hz: int, start: int, samples: int, tracks: list[str], ixml: str
) -> None:
    """A silent Broadcast WAV that starts so many samples after midnight."""

    def chunk(name: bytes, body: bytes) -> bytes:
        return struct.pack("<4sI", name, len(body)) + body + bytes(len(body) % 2)

    listed = "".join(
        f"<TRACK><INTERLEAVE_INDEX>{at}</INTERLEAVE_INDEX>{track}</TRACK>"
        for at, track in enumerate(tracks, 1)
    )
    size = 2 * len(tracks)
    body = chunk(b"bext", struct.pack("<338xQ256x", start))
    body += chunk(b"iXML", f"<BWFXML>{ixml}<TRACK_LIST>{listed}</TRACK_LIST></BWFXML>".encode())
    body += chunk(
        b"fmt ", struct.pack("<HHIIHH", 1, len(tracks), rate_hz, rate_hz * size, size, 16)
    )
    body += chunk(b"data", bytes(samples * size))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(chunk(b"RIFF", b"WAVE" + body))
