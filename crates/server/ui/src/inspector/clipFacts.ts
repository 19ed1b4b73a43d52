/** What the inspector lists of one clip. */

import type { ClipInfo } from "../api/types";
import { textOf } from "../corrections/labels";
import { framesOf } from "../state/timelines";
import * as format from "../text/format";
import { isSound, soundFormat } from "../text/sound";
import { timecodeAt, timecodeRate } from "../text/timecode";
import type { Fact } from "./Facts";

type Group = [title: string, facts: Fact[]];

const FIELDS: Record<string, string> = {
  progressive: "Progressive",
  top_first: "Top field first",
  bottom_first: "Bottom field first",
};

/** A sound file's own, which stand in place of a picture's and a camera's. */
function recordingFacts(clip: ClipInfo): Group[] {
  const { Comment: note, "Timecode rate": rateCaveat, ...details } = clip.details;
  const rate = timecodeRate(clip);
  return [
    [
      "Recording",
      [
        ["Circled", clip.circled && "Yes"],
        ["Notes", note],
        ["Sound roll", clip.reel, "reel"],
        ["Recorder", clip.camera],
        ...Object.entries(details),
        ["Format", soundFormat(clip)],
        ["Tracks", clip.track_names.length === 0 && clip.audio_channels],
        ["Timecode", rateCaveat ? `Rate ${rateCaveat}: counted at ${rate}` : rate],
      ],
    ],
    ["Tracks", clip.track_names.map((name, at) => [`Track ${at + 1}`, name || "No name"])],
  ];
}

export function factsOf(clip: ClipInfo): Group[] {
  const { joined } = format;
  const picture: Fact[] = [
    ["Codec", joined(format.codecName(clip.codec), clip.profile)],
    ["Frame", format.frameSize(clip)],
    ["Pixel aspect", clip.pixel_aspect !== "1/1" && clip.pixel_aspect?.replace("/", ":")],
    ["Rotation", joined(clip.rotation && `${clip.rotation}°`, clip.mirrored && "mirrored")],
    [
      "Rate",
      clip.frame_rate && joined(`${format.rate(clip)} fps`, clip.variable_rate && "variable"),
    ],
    ["Scan", FIELDS[clip.field_order ?? ""]],
    [
      "Depth",
      joined(
        clip.bit_depth && `${clip.bit_depth}-bit`,
        clip.hdr?.toUpperCase(),
        clip.full_range && "full range",
      ),
    ],
    ["Primaries", clip.colour_primaries],
    ["Transfer", clip.colour_transfer],
    ["Matrix", clip.colour_matrix],
    ["Colour", clip.approximate_colour && "Approximate: estimated from the picture"],
    ["LUT", clip.lut ?? (clip.lut_is_its_own && "None, whatever its source has")],
  ];
  const time: Fact[] = [
    [
      "Length",
      joined(format.length(clip.duration_s), clip.frames && format.count(clip.frames, "frame")),
    ],
    ["Start", clip.timecode, "timecode"],
    [
      "End",
      clip.timecode && Number.isFinite(framesOf(clip)) && timecodeAt(clip, framesOf(clip) - 1),
    ],
    ["Shot", textOf(clip, "date"), "date"],
  ];
  // A position has a section of its own.
  const details = Object.entries(clip.details).filter(
    ([name]) => name !== "Location" || !clip.position,
  );
  const reel: Fact = ["Reel", clip.reel ?? (clip.suggested_reel && "None"), "reel"];
  const sound = clip.audio_tracks.map((track, at): Fact => [
    `Track ${at + 1}`,
    joined(`${track.channels} ch`, `${track.sample_rate_hz / 1000} kHz`, track.codec),
  ]);
  const ofPicture: Group[] = [
    ["Picture", picture],
    ["Time", time],
    [clip.synced_sound ? "Camera’s sound" : "Sound", sound],
    ["Camera", [["Camera", clip.camera], reel, ...details]],
  ];
  return [
    ...(isSound(clip) ? [...recordingFacts(clip), ["Time", time] as Group] : ofPicture),
    [
      "File",
      [
        ["Container", clip.container === "mov" ? "MOV / MP4" : clip.container?.toUpperCase()],
        [
          "Size",
          joined(
            format.bytes(clip.size_bytes),
            clip.parts > 1 && `in ${format.count(clip.parts, "file")}`,
          ),
        ],
        ["With it", clip.companions.map(format.fileName).join(", ")],
      ],
    ],
  ];
}
