"""Clips that an editor finds otherwise than Rushes lists them. Each check has a card of its own."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
from edits import READERS, edits_inside_media, picture_clips, same_frames, url_path
from expect import pairs, same
from footage import count_timecode_at, film, film_as_sony, write_dng
from library import Export, Library
from media import media_of

NTSC = Fraction(30_000, 1001)


def film_take(card: Path, rate: Fraction | int, timecodes: list[str | None]) -> list[Path]:
    """A GoPro's chapters, of 50 frames each."""
    return [
        film(card / f"GX0{number}0007.MP4", rate, 50, timecode, has_sound=True)
        for number, timecode in enumerate(timecodes, 1)
    ]


def proxies_in(exports: dict[str, Export]) -> list[str]:
    """The names of those in the FCPXML. The OTIO must have the same."""
    reps = ET.fromstring(exports["fcpxml"].text).findall(".//media-rep[@kind='proxy-media']")
    names = [url_path(rep.attrib["src"]).name for rep in reps]
    clips = picture_clips(otio.adapters.read_from_string(exports["otio"].text, "otio_json"))
    proxies = [clip.media_references().get("proxy") for clip in clips]
    same(sorted({url_path(proxy.target_url).name for proxy in proxies if proxy}), names)
    return names


def check_chapters(library: Library) -> None:
    card = library.folder / "gopro"
    one, two, three = film_take(card, NTSC, ["01:00:58;00", "01:00:59;20", "01:01:01;12"])
    library.run("scan", card, "--no-thumbnails")
    library.expect_timeline([card], [(one, 0, 49), (two, 0, 49), (three, 0, 49)])

    rows = otio.adapters.read_from_string(library.export("ale", card).text, "ale")
    for row, file in pairs(rows, [one, two, three]):
        same((row.name, row.media_reference.target_url), (file.stem, file.name))
        start, duration = row.source_range.start_time, row.source_range.duration
        same((start.value, duration.value), (media_of(file, None).start, 50))

    library.run("mark", one, "--at", 40, "--to", 109)
    library.run("mark", one, "--at", 149, "--to", 149)
    library.run("mark", one, "--at", 60, "--text=inside")
    library.run("mark", one, "--at", 120, "--text=outside")
    cuts = [(one, 40, 49), (two, 0, 49), (three, 0, 9), (three, 49, 49)]
    library.run("proxy", card)
    exports = library.expect_timeline([card], cuts)
    same(proxies_in(exports), [])
    same([form for form, it in exports.items() if "1 marker" in it.warnings], ["otio", "edl"])
    clips = picture_clips(otio.adapters.read_from_string(exports["otio"].text, "otio_json"))
    markers = [[marker.marked_range.start_time.value for marker in it.markers] for it in clips]
    same(markers, [[], [media_of(two, None).start + 10], [], []])

    library.run("proxy", card, "--for", "resolve")
    exports = library.expect_timeline([card], cuts, "resolve")
    same(proxies_in(exports), [f"{file.stem}.mov" for file in (one, two, three)])


def check_chapters_whose_timecodes_do_not_run_on(library: Library) -> None:
    card = library.folder / "repeats"
    files = film_take(card, 25, ["10:00:00:00", "10:00:00:00", "09:00:00:00", None])
    library.run("mark", card, "--at", 49, "--to", 150)
    library.expect_timeline([card], list(zip(files, [49, 0, 0, 0], [49, 49, 49, 0])))
    library.run("correct", card, "--timecode", "+1h")
    library.run("export", "--format", "edl", card, "-o", card / "shifted.edl")
    events = [line.split() for line in (card / "shifted.edl").read_text().splitlines()]
    starts = [event[4] for event in events if event and event[0].isdigit()]
    same(starts[:3], ["11:00:01:24", "11:00:00:00", "10:00:00:00"])


def check_chapters_in_a_timeline_of_another_rate(library: Library) -> None:
    """An in point is rounded up there, which must not push an edit past its chapter's end."""
    card = library.folder / "mixed"
    film(card / "A.mov", 24, 10, "10:00:00:00")
    first, _ = film_take(card, NTSC, ["11:00:00:00", "11:00:01:20"])
    library.run("scan", card, "--no-thumbnails")
    for frame in (3, 4, 49):
        library.run("mark", first, "--at", frame, "--to", 99)
    for form in ("fcpxml", "xmeml", "otio"):
        same(len(library.export(form, card).edits or []), 7 if form == "otio" else 6)


def check_frame_sequence(library: Library) -> None:
    card = library.folder / "raw #1"
    frames = [card / f"A001 é_{number:06}.dng" for number in range(998, 1010)]
    for frame in frames:
        write_dng(frame, "10:20:30:04", 25)
    library.run("mark", card, "--at", 2, "--to", 11)
    whole = "A001 é_[000998-001009].dng"
    for editor, in_xmeml in [("resolve", whole), ("premiere", frames[0].name)]:
        exports = library.expect_timeline([card], [(frames[0], 2, 11)], editor)
        same(ET.fromstring(exports["xmeml"].text).findtext(".//file/name"), in_xmeml)
        same([form for form, it in exports.items() if whole in it.text][-1], "edl")
    (clip,) = picture_clips(otio.adapters.read_from_string(exports["otio"].text, "otio_json"))
    same(clip.media_reference.schema_name(), "ImageSequenceReference")
    same(whole in library.export("ale", card).text, True)


def check_sony_timecode(library: Library) -> None:
    card = library.folder / "sony"
    sony = film_as_sony(card / "C0001.MP4", 30, "17:00:00:12")
    other = film(card / "D0001.mov", 25, 30, "18:00:00:00")
    same([media_of(sony, it).start for it in ("resolve", "fcp")], [17 * 90_000 + 12, 0])
    for file in (sony, other):
        library.run("mark", file, "--at", 5, "--to", 29)
    library.run("proxy", card, "--for", "fcp")
    for editor in (None, "resolve", "premiere", "fcp"):
        exports = library.expect_timeline([card], [(sony, 5, 29), (other, 5, 29)], editor)
        same(proxies_in(exports), ["C0001.mov", "D0001.mov"][editor != "fcp" :])
        same("Final Cut Pro does not read" in exports["fcpxml"].warnings, editor is None)


def check_timecodes_of_another_rate(library: Library) -> None:
    card = library.folder / "phone"
    # One frame in 45 is dropped, so that its average is nearer to 29.97 than to 30.
    variable = card / "variable.mov"
    dropping = "select='mod(n+5,45)'"
    film(variable, 30, 90, "16:37:10;02", "-fps_mode", "passthrough", filters=dropping)
    for file, first, last in [
        # The 61st picture is the 62nd of the clock.
        (variable, 61, 89),
        (count_timecode_at(film(card / "29.97.mov", NTSC, 88, "16:37:10:02"), 30), 60, 87),
        (count_timecode_at(film(card / "23.976.mov", NTSC * 4 / 5, 88, "20:00:00:00"), 24), 60, 87),
    ]:
        same(media_of(file, None).timecode_rate.denominator, 1)
        library.run("mark", file, "--at", 60, "--to", 87)
        library.expect_timeline([file], [(file, first, last)])


def check_string_out(library: Library) -> None:
    """In its own order, with a clip twice; and then the timeline of its trimmed files."""
    card, out = library.folder / "string", library.folder / "trimmed"
    one, two = film_take(card, 25, ["10:00:00:00", "10:00:02:00"])
    other = film(card / "A.mov", 25, 30, "11:00:00:00")
    library.run("string-out", "create", "Cut")
    for file, first, last in [(one, 45, 54), (other, 20, 29), (one, 3, 4), (other, 20, 29)]:
        library.run("string-out", "add", "Cut", file, "--at", first, "--to", last)
    cuts = [(one, 45, 49), (two, 0, 4), (other, 20, 29), (one, 3, 4), (other, 20, 29)]
    library.expect_timeline(["--string-out", "Cut"], cuts)

    files = ["GX010007_00040-00059.mov", "A_00015-00029.mov", "GX010007_00000-00009.mov"]
    joined, ending, starting = (out / name for name in files)
    cuts = [(joined, 5, 14), (ending, 5, 14), (starting, 3, 4), (ending, 5, 14)]
    for form in READERS:
        line = ["--string-out", "Cut", "--handles", 5, "--out", out, "--timeline", form]
        library.run("trim", *line)
        text = (out / f"Cut.{'xml' if form == 'xmeml' else form}").read_text()
        same_frames(edits_inside_media(form, text, None), cuts)


CHECKS: dict[str, Callable[[Library], None]] = {
    "chapters": check_chapters,
    "chapters whose timecodes do not run on": check_chapters_whose_timecodes_do_not_run_on,
    "chapters in a timeline of another rate": check_chapters_in_a_timeline_of_another_rate,
    "a string-out, and its trimmed files": check_string_out,
    "a frame sequence": check_frame_sequence,
    "Sony's timecode, by editor": check_sony_timecode,
    "timecodes of another rate than their pictures": check_timecodes_of_another_rate,
}
