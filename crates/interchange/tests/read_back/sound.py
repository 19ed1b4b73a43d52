"""A day at 23.976 with a recorder's card, synced by timecode and by hand."""

from __future__ import annotations

import csv
import io
import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import opentimelineio as otio
from edits import seconds, url_path
from expect import pairs, same
from footage import film, record
from grammar import check_fcpxml_grammar
from library import Library
from logs import Page
from media import label_count

RATE = Fraction(24_000, 1001)
FRAMES = 72


def time_of(timecode: str) -> Fraction:
    return label_count(timecode, 24) / RATE


def nearest(count: Fraction) -> int:
    return math.floor(count + Fraction(1, 2))


@dataclass(frozen=True)
class Take:
    #: For each track, its file, its channel in that and its name.
    tracks: list[tuple[str, int, str]]
    rate_hz: int
    #: In samples since midnight.
    start: int
    samples: int

    @property
    def start_s(self) -> Fraction:
        return Fraction(self.start, self.rate_hz)


# Both start inside a frame. The files of the second are not in order of name.
POLY = Take([("a.WAV", 1, "Boom"), ("a.WAV", 2, "<Lav>")], 48_000, 1_729_680_777, 240_000)
MONO = Take(
    [("T2_Mix.WAV", 1, "Mix"), ("T2_Lav.WAV", 1, "Lav"), ("T2_Boom.WAV", 1, "Boom")],
    44_100,
    3_814_006_000,
    66_150,
)


@dataclass(frozen=True)
class Shot:
    name: str
    timecode: str
    take: Take
    #: Each is a first frame and a length.
    cuts: list[tuple[int, int]]
    by_hand_s: str | None = None

    @property
    def offset_s(self) -> Fraction:
        return Fraction(self.by_hand_s or time_of(self.timecode) - self.take.start_s)


SHOTS = [
    Shot("a", "10:00:00:00", POLY, [(10, 20)]),
    # The sound ends in its first select, and before its second.
    Shot("b", "10:00:02:12", POLY, [(20, 25), (60, 10)]),
    # The sound starts after it does, and runs through midnight.
    Shot("c", "05:00:00:00", MONO, [(0, FRAMES)], by_hand_s="-0.512345"),
]
CUTS = [(shot, first, frames) for shot in SHOTS for first, frames in shot.cuts]
PICTURES = ["--query", "fps:23.976"]


def fill(library: Library) -> None:
    camera, card = library.folder / "camera", library.folder / "card"
    slate = "<SCENE>12A</SCENE><TAPE>SR7</TAPE><NOTE>plane</NOTE><CIRCLED>TRUE</CIRCLED>"
    slate += "<SPEED><TIMECODE_RATE>24000/1001</TIMECODE_RATE></SPEED>"
    names = ["<NAME>Boom</NAME>", "<NAME>&lt;Lav&gt;</NAME>"]
    record(card / "a.WAV", POLY.rate_hz, POLY.start, POLY.samples, names, slate)
    slate += "<FILE_SET><TOTAL_FILES>3</TOTAL_FILES><FAMILY_UID>T2</FAMILY_UID></FILE_SET>"
    for number, (file, _, name) in enumerate(MONO.tracks, 1):
        track = f"<CHANNEL_INDEX>{number}</CHANNEL_INDEX><NAME>{name}</NAME>"
        record(card / file, MONO.rate_hz, MONO.start, MONO.samples, [track], slate)
    record(card / "A101_001.WAV", 96_000, 96_000, 9600, [""], "")
    for name in ["broken 1.wav", "broken 2.wav"]:
        (card / name).write_bytes(b"RIFF" + name.encode())
    for shot in SHOTS:
        film(camera / f"{shot.name}.mov", RATE, FRAMES, shot.timecode, has_sound=True)
    library.attempt("scan", camera, card, "--no-thumbnails")
    library.run("sync", "--by", "timecode")
    by_hand = ["--sound", card / MONO.tracks[0][0], "--offset", SHOTS[2].by_hand_s]
    library.run("pair", camera / "c.mov", *by_hand)
    for shot, first, frames in CUTS[:3]:
        library.run("mark", camera / f"{shot.name}.mov", "--at", first, "--to", first + frames - 1)


def heard(shot: Shot, first: int) -> list[tuple[str, int, str]]:
    is_over = (shot.offset_s + first / RATE) * shot.take.rate_hz >= shot.take.samples
    return [] if is_over else shot.take.tracks


def check_fcpxml(library: Library) -> None:
    root = ET.fromstring(library.export("fcpxml", *PICTURES).text)
    check_fcpxml_grammar(root)
    assets = {asset.attrib["id"]: asset for asset in root.iter("asset")}
    same(len(assets), len(SHOTS) + 4)
    clips = root.findall("event/sync-clip") + root.findall(".//spine/*")
    for clip, (shot, first, _) in pairs(clips, [(shot, 0, FRAMES) for shot in SHOTS] + CUTS):
        take, found = shot.take, []
        for sound in clip.findall("asset-clip/asset-clip"):
            asset = assets[sound.attrib["ref"]]
            same(seconds(asset, "start"), take.start_s)
            picture_s = seconds(sound, "offset") - time_of(shot.timecode)
            same((picture_s * RATE).denominator, 1)
            sample = (seconds(sound, "start") - take.start_s) * take.rate_hz
            same(sample, nearest((shot.offset_s + picture_s) * take.rate_hz))
            end = nearest((shot.offset_s + FRAMES / RATE) * take.rate_hz)
            same(sample + seconds(sound, "duration") * take.rate_hz, min(end, take.samples))
            file = url_path(asset[0].attrib["src"]).name
            for source in sound:
                found.append((file, int(source.attrib["srcCh"]), source.attrib["role"][9:]))
        same(found, heard(shot, first))
        camera = [it.get("role") for it in clip.findall("asset-clip/audio-channel-source")]
        muted = [it.get("role") for it in clip.findall("sync-source/*[@active='0']")]
        same((muted, len(muted)), (camera, int(bool(found))))


def placed(
    timeline: Any, camera_tracks: int
) -> Iterator[tuple[Shot, int, list[tuple[Any, float]]]]:
    """Each cut's shot and first frame, and its synced clips with their files' times at its start."""
    start_s = 0.0
    for shot, first, frames in CUTS:
        clips, end_s = [], start_s + float(frames / RATE)
        for clip in (
            it for track in timeline.audio_tracks()[camera_tracks:] for it in track.find_clips()
        ):
            at_s = clip.range_in_parent().start_time.to_seconds()
            in_s = clip.source_range.start_time.to_seconds()
            in_s -= clip.available_range().start_time.to_seconds()
            if start_s - 1e-6 < at_s < end_s - 1e-6:
                clips.append((clip, in_s - (at_s - start_s)))
        files = [url_path(clip.media_reference.target_url).name for clip, _ in clips]
        same(files, [file for file, _, _ in heard(shot, first)])
        yield shot, first, clips
        start_s = end_s


def check_otio(library: Library) -> None:
    timeline = otio.adapters.read_from_string(library.export("otio", *PICTURES).text, "otio_json")
    for shot, first, clips in placed(timeline, 1):
        wanted = nearest((shot.offset_s + first / RATE) * shot.take.rate_hz)
        for clip, sound_s in clips:
            same(round(sound_s * shot.take.rate_hz, 3), wanted)
            same(clip.available_range().start_time.value, shot.take.start)
    same([clip.enabled for clip in timeline.audio_tracks()[0]], [False, False, True, False])
    same(len({round(track.duration().to_seconds(), 9) for track in timeline.tracks}), 1)
    listed = timeline.metadata["rushes"]["sound"]
    same([clip.name for clip in listed], ["a", "T2_Mix", "T2_Lav", "T2_Boom"])


def check_xmeml(library: Library) -> None:
    text = library.export("xmeml", *PICTURES).text
    for shot, first, clips in placed(otio.adapters.read_from_string(text, "fcp_xml"), 2):
        for _, sound_s in clips:
            same(round(sound_s * RATE, 3), nearest(shot.offset_s * RATE) + first)
    # The adapter reads neither links nor the bin.
    root = ET.fromstring(text)
    items = {item.attrib["id"]: item for item in root.iter("clipitem")}
    same(len(items), len(list(root.iter("clipitem"))))
    for picture, shot in pairs(root.findall("bin/children/clip/media/video/track/clipitem"), SHOTS):
        _, left, right, *linked = (items[link.text or ""] for link in picture.iter("linkclipref"))
        same([left.findtext("enabled"), right.findtext("enabled")], ["FALSE"] * 2)
        for item, (_, channel, _) in pairs(linked, shot.take.tracks):
            same(item.findtext("sourcetrack/trackindex"), str(channel))
            start, first = (int(item.findtext(tag, "")) for tag in ("start", "in"))
            same(first - start, nearest(shot.offset_s * RATE))


def sound_timecode(shot: Shot) -> int:
    return nearest((shot.take.start_s + shot.offset_s) * RATE)


def check_ale(library: Library) -> None:
    made = library.export("ale")
    same(made.warnings.count("warning:"), 1)
    # An iterator does not keep its collection alive.
    clips = otio.adapters.read_from_string(made.text, "ale")
    rows = [dict(clip.metadata["ALE"]) for clip in clips]
    for row, shot in pairs(rows[:3], SHOTS):
        same((row["Soundroll"], row["Audiofile"]), ("SR7", shot.take.tracks[0][0]))
        for column in ("Sound TC", "Auxiliary TC1"):
            same(label_count(row[column], 24), sound_timecode(shot))
    sounds = {row["Audiofile"]: row for row in rows[3:]}
    same(
        (len(sounds), sounds["a.WAV"]["Tracks"], sounds["a.WAV"]["Comments"]), (5, "A1A2", "plane")
    )
    same(label_count(sounds["T2_Lav.WAV"]["Sound TC"], 24), math.floor(MONO.start_s * RATE))
    # Each row is about all of its own file's clip, although `a` is also a picture.
    done = library.attempt("import", library.folder / "export.ale", "--dry-run")
    matched = [line.rsplit("/", 1)[1] for line in done.stdout.splitlines() if "->" in line]
    same(
        sorted(matched),
        sorted(["a.mov", "b.mov", "c.mov", "a.WAV", "A101_001.WAV", *["T2_Mix.WAV"] * 3]),
    )
    same("select" in done.stdout, False)


def check_lists(library: Library) -> None:
    rows = csv.DictReader(io.StringIO(library.export("csv", *PICTURES).text, newline=""))
    for row, shot in pairs(rows, SHOTS):
        same(label_count(row["Synced Sound TC"], 24), sound_timecode(shot))
        same(Fraction(row["Synced Sound Offset"]), round(shot.offset_s, 6))
        same(row["Audio Track Names"], ", ".join(name for _, _, name in shot.take.tracks))
    page = Page()
    page.feed(library.export("html", *PICTURES).text)
    same({"Sound of a, b", "Sound of c", "circled", "plane"} - page.texts, set())
    edl = library.export("edl")
    same((len(edl.edits or []), edl.text.count("* SOUND ROLL: SR7")), (len(CUTS), 3))
    same(edl.warnings.count("warning:"), 1)


def check_sound_alone(library: Library) -> None:
    for form, reader in [("otio", "otio_json"), ("ale", "ale")]:
        file = library.folder / f"alone.{form}"
        library.run("export", "--format", form, library.folder / "card" / "a.WAV", "-o", file)
        clip = next(iter(otio.adapters.read_from_file(str(file), reader).find_clips()))
        start = clip.source_range.start_time.rescaled_to(float(RATE)).value
        same(math.floor(start + 1e-6), math.floor(POLY.start_s * RATE))


def check_sound_that_is_away(library: Library) -> None:
    card = library.folder / "card"
    (card / "a.WAV").unlink()
    library.attempt("scan", card, "--no-thumbnails")
    card.rename(library.folder / "shelf")
    library.attempt("scan", card, "--no-thumbnails")
    made = library.export("fcpxml", *PICTURES)
    same([made.text.count(f"/card/{file}") for file, _, _ in POLY.tracks + MONO.tracks], [1] * 5)
    places = [made.text.index(f"/card/{file}") for file, _, _ in MONO.tracks]
    same(places, sorted(places))
    same(made.warnings.count("a.WAV is missing"), 1)


CHECKS: dict[str, Callable[[Library], None]] = {
    "synced sound in fcpxml": check_fcpxml,
    "synced sound in otio": check_otio,
    "synced sound in xmeml": check_xmeml,
    "sound in ale, and back": check_ale,
    "sound in csv, html and edl": check_lists,
    "sound alone": check_sound_alone,
    # Last, as it takes the card away.
    "sound that is away": check_sound_that_is_away,
}
