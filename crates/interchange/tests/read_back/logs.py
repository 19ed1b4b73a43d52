"""Plain clips at each rate, with hostile text in their logs, in every format."""

from __future__ import annotations

import csv
import io
import math
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import opentimelineio as otio
import pycmx
from edits import picture_clips, seconds, url_path
from expect import pairs, same
from footage import film
from library import Library

FRAMES = 90
# The second select holds the marker, and midnight for the clips that start just before it.
SELECTS = [(3, 9), (20, 70)]
MARKER = 65
NOTE = '=1+1 <script>alert("é")</script> & ]]>\n002  AX V C\tend'
MARKER_TEXT = '<b>"focus" & go</b>'


@dataclass(frozen=True)
class Shot:
    """A clip to film. Its first frame's number is worked out here, not asked of Rushes."""

    name: str
    fps: str
    timecode: str
    start: int
    reel: str
    is_logged: bool = True

    @property
    def rate(self) -> Fraction:
        whole = round(float(self.fps))
        return Fraction(whole * 1000, 1001) if "." in self.fps else Fraction(whole)

    @property
    def day(self) -> int:
        whole = round(self.rate)
        return whole * 86400 - (whole // 15 * 54 * 24 if ";" in self.timecode else 0)

    @property
    def cuts(self) -> list[tuple[int, int]]:
        """The first frame and the length of each of its events."""
        return [(a, b - a + 1) for a, b in SELECTS] if self.is_logged else [(0, FRAMES)]

    def frame_of(self, timecode: str) -> int:
        return round(float(otio.opentime.from_timecode(timecode, float(self.rate)).value))


# In path order.
SHOTS = [
    Shot("=SUM(A1) & 'é' #1", "23.976", "01:00:00:00", 86_400, "A001_LONG_REEL_ONE"),
    Shot("a_whole", "23.976", "13:59:59:00", 1_209_576, "A001_LONG_REEL_TWO", is_logged=False),
    Shot("b_pal", "25", "01:00:00:00", 90_000, "B001"),
    Shot("c_midnight", "25", "23:59:58:00", 2_159_950, "B002"),
    Shot("d_minute", "29.97", "01:00:59;00", 107_892 + 59 * 30, "C001"),
    Shot("e_midnight", "29.97", "23:59:59;00", 2_589_408 - 30, "C002"),
    Shot("f_minute", "59.94", "01:00:59;30", 215_784 + 59 * 60 + 30, "D001"),
]
RATES = sorted({shot.fps for shot in SHOTS})


def path_of(library: Library, shot: Shot) -> Path:
    return library.folder / "card 1" / f"{shot.name}.mov"


def fill(library: Library) -> None:
    for shot in SHOTS:
        path, reel = path_of(library, shot), ["-metadata:s:v:0", f"reel_name={shot.reel}"]
        film(path, shot.rate, FRAMES, shot.timecode, *reel, has_sound=shot.is_logged)
    library.run("scan", path.parent, "--no-thumbnails")
    for path in (path_of(library, shot) for shot in SHOTS if shot.is_logged):
        library.run("tag", path, "--rating", 4, "--keyword", "wide", f"--note={NOTE}")
        library.run("mark", path, "--at", MARKER, f"--text={MARKER_TEXT}")
        for first, last in reversed(SELECTS):
            library.run("mark", path, "--at", first, "--to", last, "--text=good")
    library.run("proxy", path_of(library, SHOTS[2]))


def export(library: Library, form: str, fps: str | None) -> tuple[str, list[Shot]]:
    """The export of one rate, or of all, and the shots that it should hold."""
    made = library.export(form, *(["--query", f"fps:{fps}"] if fps else []))
    return made.text, [shot for shot in SHOTS if fps in (None, shot.fps)]


def events(shots: list[Shot]) -> list[tuple[Shot, int, int]]:
    return [(shot, first, frames) for shot in shots for first, frames in shot.cuts]


def has_marker(shot: Shot, first: int, frames: int) -> bool:
    return shot.is_logged and first <= MARKER < first + frames


def frames_of(time: Any, shot: Shot) -> float:
    return round(float(time.rescaled_to(float(shot.rate)).value), 4)


def check_otio(library: Library, fps: str | None) -> None:
    text, shots = export(library, "otio", fps)
    timeline = otio.adapters.read_from_string(text, "otio_json")
    for clip, (shot, first, frames) in pairs(picture_clips(timeline), events(shots)):
        same(clip.name, shot.name)
        same(clip.source_range.start_time.rate, float(shot.rate))
        same(clip.source_range.start_time.value, shot.start + first)
        same(clip.source_range.duration.value, frames)
        same(clip.available_range().start_time.value, shot.start)
        same(clip.available_range().duration.value, FRAMES)
        same(url_path(clip.media_reference.target_url), path_of(library, shot))
        markers = [(marker.marked_range.start_time.value, marker.name) for marker in clip.markers]
        same(markers, [(shot.start + MARKER, MARKER_TEXT)] * has_marker(shot, first, frames))
        same(clip.metadata["rushes"]["note"], NOTE if shot.is_logged else None)
    same(timeline.audio_tracks()[0].duration(), timeline.video_tracks()[0].duration())


def check_edl(library: Library, fps: str) -> None:
    text, shots = export(library, "edl", fps)
    # Across midnight the adapter's length is a day short, which it takes for a mismatch.
    wraps = any(shot.start + FRAMES > shot.day for shot in shots)
    timeline = otio.adapters.read_from_string(
        text, "cmx_3600", rate=float(shots[0].rate), ignore_timecode_mismatch=wraps
    )
    for clip, (shot, first, frames) in pairs(picture_clips(timeline), events(shots)):
        same(clip.name, shot.name)
        same(frames_of(clip.source_range.start_time, shot), (shot.start + first) % shot.day)
        same(frames_of(clip.source_range.duration, shot) % shot.day, frames)

    is_drop = ";" in shots[0].timecode
    same(text.splitlines()[1], "FCM: DROP FRAME" if is_drop else "FCM: NON-DROP FRAME")
    record = shots[0].frame_of("01:00:00;00" if is_drop else "01:00:00:00")
    reels, locators = {}, []
    listed = pycmx.parse_cmx3600(io.StringIO(text, newline=None)).events
    for event, (shot, first, frames) in pairs(listed, events(shots)):
        (edit,) = event.edits
        times = [edit.source_in, edit.source_out, edit.record_in, edit.record_out]
        source = [(shot.start + first + offset) % shot.day for offset in (0, frames)]
        same([shot.frame_of(time) for time in times], [*source, record, record + frames])
        same(Path(edit.source_file), path_of(library, shot))
        same(bool(re.fullmatch("[A-Z0-9]{1,8}", edit.source)), True)
        same(edit.source == shot.reel or f"* FULL REEL NAME: {shot.reel}\r" in text, True)
        reels[edit.source] = shot.reel
        locators += [(record + MARKER - first, MARKER_TEXT)] * has_marker(shot, first, frames)
        record += frames
    same(sorted(reels.values()), sorted(shot.reel for shot in shots))
    # The adapter passes over a drop-frame locator.
    found = re.findall(r"^\* LOC: (\S+) RED +(.*)\r$", text, re.MULTILINE)
    same([(shots[0].frame_of(time), name) for time, name in found], locators)


def check_ale(library: Library, fps: str) -> None:
    text, shots = export(library, "ale", fps)
    # The adapter asks for neither of these, and Avid for both.
    same(text.splitlines()[:2], ["Heading", "FIELD_DELIM\tTABS"])
    for clip, shot in pairs(otio.adapters.read_from_string(text, "ale"), shots):
        columns = clip.metadata["ALE"]
        same(columns["Tracks"], "VA1A2" if shot.is_logged else "V")
        same((clip.name, columns["Tape"]), (shot.name, shot.reel))
        same(frames_of(clip.source_range.start_time, shot), shot.start)
        # Across midnight the adapter's length is a day short.
        same(frames_of(clip.source_range.duration, shot) % shot.day, FRAMES)
        note = columns["Comments"].replace("↵", "\n").replace("⇥", "\t")
        same(note, NOTE if shot.is_logged else "")


def span(element: ET.Element, shot: Shot) -> tuple[Fraction, Fraction]:
    """The first frame, from the clip's own first, and the length."""
    start, duration = (seconds(element, name) * shot.rate for name in ("start", "duration"))
    return start - shot.start, duration


def check_fcpxml(library: Library, fps: str | None) -> None:
    text, shots = export(library, "fcpxml", fps)
    root = ET.fromstring(text)
    resources = {element.attrib["id"]: element for element in root.findall("resources/*")}
    for clip, shot in pairs(root.findall("event/asset-clip"), shots):
        asset = resources[clip.attrib["ref"]]
        same(seconds(resources[asset.attrib["format"]], "frameDuration"), 1 / shot.rate)
        same([span(asset, shot), span(clip, shot)], [(0, FRAMES)] * 2)
        same(clip.attrib["tcFormat"], "DF" if ";" in shot.timecode else "NDF")
        files = {rep.attrib["kind"]: url_path(rep.attrib["src"]) for rep in asset.iter("media-rep")}
        same(files.pop("original-media"), path_of(library, shot))
        proxies = [(kind, path.is_file()) for kind, path in files.items()]
        same(proxies, [("proxy-media", True)] * (shot == SHOTS[2]))
        if shot.is_logged:
            same(clip.findtext("note"), NOTE)
            same([span(select, shot) for select in clip.iter("rating")], shot.cuts)

    (sequence,) = root.iter("sequence")
    frame = seconds(resources[sequence.attrib["format"]], "frameDuration")
    record = seconds(sequence, "tcStart")
    for clip, (shot, first, frames) in pairs(sequence.iter("asset-clip"), events(shots)):
        same((clip.attrib["name"], span(clip, shot)[0]), (shot.name, first))
        same(seconds(clip, "offset"), record)
        same(seconds(clip, "duration"), frames / shot.rate // frame * frame)
        markers = [(span(marker, shot), marker.attrib["value"]) for marker in clip.iter("marker")]
        same(markers, [((MARKER, 1), MARKER_TEXT)] * has_marker(shot, first, frames))
        record += seconds(clip, "duration")
    same(seconds(sequence, "tcStart") + seconds(sequence, "duration"), record)


def check_fcpxml_adapter(library: Library) -> None:
    """Only at 25: the adapter reads 23.976 as 23."""
    text, shots = export(library, "fcpxml", "25")
    (timeline,) = otio.adapters.read_from_string(text, "fcpx_xml")
    for clip, (shot, first, frames) in pairs(picture_clips(timeline), events(shots)):
        same(frames_of(clip.source_range.start_time, shot), shot.start + first)
        same(frames_of(clip.source_range.duration, shot), frames)


def check_xmeml(library: Library, fps: str | None) -> None:
    text, shots = export(library, "xmeml", fps)
    timeline = otio.adapters.read_from_string(text, "fcp_xml")
    root = ET.fromstring(text)
    # The first of the commonest rates is the sequence's, and every item is counted at it.
    rate = shots[0].rate
    clips = pairs(picture_clips(timeline), root.findall(".//sequence/media/video/track/clipitem"))
    for (clip, item), (shot, first, frames) in pairs(clips, events(shots)):
        scale = rate / shot.rate
        start, length = math.ceil(first * scale), math.floor(frames * scale)
        same(clip.name, shot.name)
        same(frames_of(clip.available_range().start_time, shot), shot.start)
        offset = clip.source_range.start_time - clip.available_range().start_time
        same(frames_of(offset, shots[0]), start)
        same(frames_of(clip.source_range.duration, shots[0]), length)
        same(url_path(clip.media_reference.target_url), path_of(library, shot))
        markers = [(frames_of(m.marked_range.start_time, shots[0]), m.name) for m in clip.markers]
        same(markers, [(math.ceil(MARKER * scale), MARKER_TEXT)] * has_marker(shot, first, frames))
        # The adapter reads neither out points, links nor the bin.
        same(item.findtext("out"), str(start + length))

    ids = [item.attrib["id"] for item in root.iter("clipitem")]
    same(len(set(ids)), len(ids))
    same({link.text for link in root.iter("linkclipref")} - set(ids), set())
    for clip, shot in pairs(root.findall("bin/children/clip"), shots):
        (file_id,) = {file.attrib["id"] for file in clip.iter("file")}
        same(root.findtext(f".//file[@id='{file_id}']/timecode/reel/name"), shot.reel)
        same(clip.findtext("logginginfo/lognote"), NOTE if shot.is_logged else "")
        marks = [(m.findtext("in"), m.findtext("out")) for m in clip.findall("marker")]
        wanted = [(str(a), str(b + 1)) for a, b in SELECTS] + [(str(MARKER), "-1")]
        same(marks, wanted * shot.is_logged)


def check_csv(library: Library) -> None:
    text, shots = export(library, "csv", None)
    for row, shot in pairs(csv.DictReader(io.StringIO(text, newline="")), shots):
        same([cell for cell in row.values() if cell.startswith(tuple("=+-@\t\r"))], [])
        same(row["Name"].removeprefix("'"), shot.name)
        same((row["Start"], row["Frames"]), (shot.timecode, str(FRAMES)))
        same(shot.frame_of(row["End"]), (shot.start + FRAMES) % shot.day)
        if shot.is_logged:
            same((row["Rating"], row["Keywords"], row["Notes"]), ("4", "wide", f"'{NOTE}"))
            found = [shot.frame_of(time) for time in re.findall(r"[\d:;]{11}", row["Selects"])]
            same(found, [(shot.start + f) % shot.day for a, b in SELECTS for f in (a, b + 1)])


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.texts: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        links = [value or "" for name, value in attrs if name in ("src", "href")]
        same([link for link in links if not link.startswith("data:")], [])

    def handle_data(self, data: str) -> None:
        self.texts.add(data)


def check_html(library: Library) -> None:
    text, shots = export(library, "html", None)
    page = Page()
    page.feed(text)
    same(page.tags & {"script", "b"}, set())
    wanted = {NOTE, MARKER_TEXT, *(s.name for s in shots), *(s.timecode for s in shots)}
    same(wanted - page.texts, set())


def check_mixed_rates_are_refused(library: Library, form: str) -> None:
    file = library.folder / f"refused.{form}"
    done = library.attempt("export", "--format", form, "-o", file)
    same((done.returncode, file.exists()), (1, False))
    same(re.findall(r"`fps:([\d.]+)`", done.stderr), RATES)
    same(("Premiere Pro" in done.stderr, "xmeml" in done.stderr), (True, False))


def checks() -> dict[str, Callable[[Library], None]]:
    found: dict[str, Callable[[Library], None]] = {}
    for fps in RATES:
        found[f"edl at {fps}"] = partial(check_edl, fps=fps)
        found[f"ale at {fps}"] = partial(check_ale, fps=fps)
    for form, check in {"otio": check_otio, "fcpxml": check_fcpxml, "xmeml": check_xmeml}.items():
        for rate in [*RATES, None]:
            found[f"{form} at {rate or 'mixed rates'}"] = partial(check, fps=rate)
    for form in ["edl", "ale"]:
        found[f"{form} refuses mixed rates"] = partial(check_mixed_rates_are_refused, form=form)
    return found | {
        "fcpxml by its adapter": check_fcpxml_adapter,
        "csv": check_csv,
        "html": check_html,
    }
