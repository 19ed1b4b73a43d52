"""What a file really holds, by ffprobe and never by Rushes."""

from __future__ import annotations

import json
import os
import re
import struct
import subprocess
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from pathlib import Path


def label_count(timecode: str, labels_a_second: int) -> int:
    """How many frames a timecode is from midnight."""
    hours, minutes, seconds, frames = map(int, re.split("[:;]", timecode))
    minutes += 60 * hours
    skipped = labels_a_second // 15 * (minutes - minutes // 10) if ";" in timecode else 0
    return (minutes * 60 + seconds) * labels_a_second + frames - skipped


@dataclass(frozen=True)
class Media:
    #: The nominal rate, which is also that of a variable-rate clip's clock.
    rate: Fraction
    duration_s: Fraction
    timecode: str
    timecode_rate: Fraction
    is_read_by_final_cut: bool = True

    @property
    def start(self) -> int:
        return label_count(self.timecode, round(self.timecode_rate))

    @property
    def start_s(self) -> Fraction:
        return self.start / self.timecode_rate


def media_of(path: Path, editor: str | None) -> Media:
    """A file, or a sequence by its first frame, as an editor finds it."""
    media = sequence(path) if path.suffix == ".dng" else movie(path)
    is_zeroed = editor == "fcp" and not media.is_read_by_final_cut
    return replace(media, timecode="00:00:00:00") if is_zeroed else media


@cache
def movie(path: Path) -> Media:
    command = [os.environ.get("RUSHES_FFPROBE", "ffprobe"), "-v", "error", "-show_streams"]
    report = subprocess.run([*command, "-of", "json", path], capture_output=True, check=True)
    streams = json.loads(report.stdout)["streams"]
    (picture,) = (stream for stream in streams if stream["codec_type"] == "video")
    rate = Fraction(picture["r_frame_rate"])
    tracks = [stream for stream in streams if stream["codec_tag_string"] == "tmcd"]
    timecodes = [it["tags"]["timecode"] for it in streams if "timecode" in it.get("tags", {})]
    return Media(
        rate=rate,
        duration_s=picture["duration_ts"] * Fraction(picture["time_base"]),
        timecode=[*timecodes, "00:00:00:00"][0],
        timecode_rate=Fraction(tracks[0]["avg_frame_rate"]) if tracks else rate,
        is_read_by_final_cut=bool(tracks),
    )


def sequence(first: Path) -> Media:
    """ffprobe reads neither of these tags. The length is that of the files that are there."""
    tiff = first.read_bytes()
    (directory,) = struct.unpack_from("<I", tiff, 4)
    (count,) = struct.unpack_from("<H", tiff, directory)
    entries = struct.iter_unpack("<HHII", tiff[directory + 2 :][: 12 * count])
    values = {tag: tiff[offset : offset + 8] for tag, _, _, offset in entries}
    rate = Fraction(*struct.unpack("<ii", values[51044]))
    frames = [frame for frame in first.parent.glob("*.dng") if frame >= first]
    return Media(rate, len(frames) / rate, values[51043][3::-1].hex(":"), rate)
