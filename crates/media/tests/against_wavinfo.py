"""Compares what Rushes reads of WAV files with wavinfo. `scripts/test-wavs` runs it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from wavinfo import WavInfoReader


def expected(path):
    wav = WavInfoReader(str(path))
    facts = {
        "audio_tracks": (wav.fmt.channel_count, wav.fmt.sample_rate),
        "duration_s": round(wav.data.frame_count / wav.fmt.sample_rate, 9),
        "start_samples": wav.bext.time_reference,
        "camera": wav.bext.originator,
        "created": f"{wav.bext.originator_date}T{wav.bext.originator_time}",
    }
    if wav.ixml:
        names = [track.name for track in wav.ixml.track_list]
        facts.update(scene=wav.ixml.scene, take=wav.ixml.take, reel=wav.ixml.tape, track_names=names)
    return facts


def found(path, alone):
    # By itself, as the files of a take are otherwise read as one.
    link = Path(tempfile.mkdtemp(dir=alone)) / path.name
    link.write_bytes(path.read_bytes())
    clip = json.loads(subprocess.check_output([os.environ["RUSHES"], "probe", "--json", link]))
    [track] = clip["audio_tracks"]
    return {
        **clip,
        "audio_tracks": (track["channels"], track["sample_rate_hz"]),
        "duration_s": round(clip["duration_s"], 9),
    }


def generated(folder):
    tags = "time_reference=4000000000 originator=Maker origination_date=2024-03-09 origination_time=23:08:53"
    command = "ffmpeg -v error -f lavfi -i sine=d=0.1:r=48000".split()
    paths = [folder / "plain.wav", folder / "large.wav"]
    for path, options in zip(paths, ["-c:a pcm_s24le", "-c:a pcm_s16le -ac 2 -rf64 always"]):
        command += [word for tag in tags.split() for word in ("-metadata", tag)]
        command += [*options.split(), "-write_bext", "1", path]
    subprocess.check_call(command)
    return paths


def main():
    samples = sorted(Path(sys.argv[1]).glob("*/*.[wW][aA][vV]"))
    if not samples:
        print("SKIPPED real recorders' files: there are none in", sys.argv[1], file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        paths = generated(Path(folder)) + samples
        for path in paths:
            theirs, ours = expected(path), found(path, folder)
            ours = {name: ours[name] for name in theirs}
            assert ours == theirs, f"{path}: {ours} is not {theirs}"
    print(len(paths), "WAV files agree with wavinfo")


main()
