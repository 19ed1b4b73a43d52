"""Reads any timeline as edits, and holds each against the file that it names."""

from __future__ import annotations

import io
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

import opentimelineio as otio
import pycmx
from expect import pairs, same
from media import label_count, media_of

#: OpenTimelineIO counts in floats.
SLACK_S = 1e-6


@dataclass(frozen=True)
class Edit:
    """Its times are from the start of its file, where the editor finds that to be."""

    file: Path
    start_s: Fraction | float
    duration_s: Fraction | float


def url_path(url: str) -> Path:
    same(urlparse(url).scheme, "file")
    return Path(unquote(urlparse(url).path))


def first_file(path: Path) -> Path:
    """`a_[0001-0048].dng` must name just the frames that there are."""
    found = re.fullmatch(r"(.*)\[(\d+)-(\d+)\](\.dng)", path.name)
    if found is None:
        return path
    ends = [path.with_name(found[1] + number + found[4]) for number in found.group(2, 3)]
    frames = sorted(path.parent.glob("*.dng"))
    same(ends, [frames[0], frames[-1]])
    return ends[0]


def seconds(element: ET.Element, name: str) -> Fraction:
    return Fraction(element.attrib[name].removesuffix("s"))


def picture_clips(timeline: Any) -> list[Any]:
    return list(timeline.video_tracks()[0].find_clips())


def check_claim(file: Path, editor: str | None, start_s: Any, duration_s: Any) -> None:
    """What an export says of a file: where it starts, and its length in whole frames."""
    media = media_of(file, editor)
    shortfall_s = media.duration_s - duration_s
    if abs(start_s - media.start_s) > SLACK_S or not -SLACK_S < shortfall_s < 1 / media.rate:
        raise AssertionError(f"{file} is {media}, not {duration_s} s from {start_s} s")


def read_fcpxml(text: str, editor: str | None) -> Iterator[Edit]:
    root, files = ET.fromstring(text), {}
    for asset in root.findall("resources/asset[@hasVideo]"):
        paths = [first_file(url_path(rep.attrib["src"])) for rep in asset.iter("media-rep")]
        for path in paths:
            check_claim(path, editor, seconds(asset, "start"), seconds(asset, "duration"))
        files[asset.attrib["id"]] = paths[0]
    same(len(set(files.values())), len(files))
    for clip in root.findall(".//spine/*"):
        # A synchronised clip has the picture's times, and the picture inside it.
        file = files[next(clip.iter("asset-clip")).attrib["ref"]]
        start_s = seconds(clip, "start") - media_of(file, editor).start_s
        yield Edit(file, start_s, seconds(clip, "duration"))


def file_of(reference: Any) -> Path:
    if not isinstance(reference, otio.schema.ImageSequenceReference):
        return first_file(url_path(reference.target_url))
    count = reference.number_of_images_in_sequence()
    frames = [url_path(reference.target_url_for_image_number(at)) for at in range(count)]
    same(frames, sorted(frames[0].parent.glob("*.dng")))
    return frames[0]


def edit_of(clip: Any, editor: str | None) -> Edit:
    for reference in clip.media_references().values():
        start, duration = reference.available_range.start_time, reference.available_range.duration
        check_claim(file_of(reference), editor, start.to_seconds(), duration.to_seconds())
    file, taken = file_of(clip.media_reference), clip.source_range
    start_s = taken.start_time.to_seconds() - media_of(file, editor).start_s
    return Edit(file, start_s, taken.duration.to_seconds())


def read_otio(text: str, editor: str | None) -> Iterator[Edit]:
    timeline = otio.adapters.read_from_string(text, "otio_json")
    return (edit_of(clip, editor) for clip in picture_clips(timeline))


def read_xmeml(text: str, editor: str | None) -> Iterator[Edit]:
    timeline = otio.adapters.read_from_string(text, "fcp_xml")
    return (edit_of(clip, editor) for clip in picture_clips(timeline))


def read_edl(text: str, editor: str | None) -> Iterator[Edit]:
    """An EDL has no rate: a label is a frame of the file."""
    for event in pycmx.parse_cmx3600(io.StringIO(text, newline=None)).events:
        (edit,) = event.edits
        file = first_file(Path(edit.source_file))
        media = media_of(file, editor)
        fps = round(media.rate)
        day = label_count("24:00:00" + media.timecode[8] + "00", fps)
        first, end = (label_count(label, fps) for label in (edit.source_in, edit.source_out))
        yield Edit(file, (first - media.start) % day / media.rate, (end - first) % day / media.rate)


READERS = {"fcpxml": read_fcpxml, "xmeml": read_xmeml, "otio": read_otio, "edl": read_edl}


def edits_inside_media(form: str, text: str, editor: str | None) -> list[Edit]:
    edits = list(READERS[form](text, editor))
    for edit in edits:
        end_s = media_of(edit.file, editor).duration_s
        if not -SLACK_S < edit.start_s < edit.start_s + edit.duration_s < end_s + SLACK_S:
            raise AssertionError(f"{edit} reaches outside its media, which lasts {end_s} s")
    return edits


def same_frames(edits: list[Edit], wanted: list[tuple[Path, int, int]]) -> None:
    """Each is a file with its first frame and its last, counted from that file's own first."""
    for edit, cut in pairs(edits, wanted):
        rate = media_of(edit.file, None).rate
        first, frames = (round(float(time * rate), 3) for time in (edit.start_s, edit.duration_s))
        same((edit.file, first, first + frames - 1), cut)
