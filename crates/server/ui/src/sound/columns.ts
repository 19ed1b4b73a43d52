/** The table as it shows what a sync has found. */

import type { ClipInfo, SoundInfo } from "../api/types";
import { type Column, columnsNamed } from "../browser/columns";
import { fpsOf } from "../state/timelines";
import { count, fileName, sentence } from "../text/format";
import * as words from "../text/sound";

function result(clip: ClipInfo): string {
  if (clip.synced_sound) return words.certaintyName(clip.synced_sound);
  return words.isSound(clip) ? "Sound file" : "Not synced";
}

function partnerOrReason(clip: ClipInfo): string {
  const [pair, pictures] = [clip.synced_sound, clip.synced_pictures.length];
  if (pair) return fileName(pair.path) + (pair.status === "online" ? "" : ` (${pair.status})`);
  if (!words.isSound(clip)) return clip.unsynced_reason ? sentence(clip.unsynced_reason) : "";
  return pictures ? `Synced to ${count(pictures, "picture")}` : "No picture is synced to it";
}

const ofPair = (
  title: string,
  widthPx: number,
  text: (pair: SoundInfo, clip: ClipInfo) => string,
  isNumeric = true,
): Column => ({
  key: `sync ${title}`,
  title,
  widthPx,
  text: (clip) => clip.synced_sound && text(clip.synced_sound, clip),
  isNumeric,
  isUnsorted: true,
  // A reason takes the room of these.
  isLeftOut: (clip) => !clip.synced_sound,
});

export const SYNC_COLUMNS: Column[] = [
  { ...columnsNamed("name")[0]!, widthPx: 150 },
  {
    key: "sync result",
    title: "Result",
    widthPx: 72,
    text: result,
    hint: (clip) => (clip.synced_sound ? words.certaintyHint(clip.synced_sound) : undefined),
    cellClass: (clip) => clip.synced_sound?.certainty ?? (clip.codec ? "unsynced" : undefined),
    isUnsorted: true,
  },
  {
    key: "sync sound",
    title: "Sound",
    widthPx: 160,
    text: partnerOrReason,
    hint: (clip) => clip.synced_sound?.path ?? partnerOrReason(clip),
    cellClass: (clip) => (clip.synced_sound ? undefined : "reason"),
    isUnsorted: true,
  },
  ofPair("By", 62, words.methodName, false),
  ofPair("Match", 48, words.strengthText),
  ofPair("Offset", 80, (pair) => words.offsetText(pair.offset_s)),
  ofPair("Drift", 68, words.driftText),
  ofPair("TC error", 68, (pair, clip) => words.framesText(pair.timecode_error_s, fpsOf(clip))),
  ...columnsNamed("scene", "take", "timecode", "duration", "date", "path"),
];
