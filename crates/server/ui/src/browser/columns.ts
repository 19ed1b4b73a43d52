import type { ClipInfo } from "../api/types";
import {
  bytes,
  codecName,
  date,
  fileName,
  frameSize,
  length,
  nameOf,
  pathOf,
  rate,
  stars,
} from "../text/format";
import { isSound, soundCodec, tracksText } from "../text/sound";

export interface Column {
  /** The key that the API sorts by. */
  key: string;
  title: string;
  /** Until the user drags it. */
  widthPx: number;
  text: (clip: ClipInfo) => string | number | null | undefined;
  hint?: (clip: ClipInfo) => string | undefined;
  cellClass?: (clip: ClipInfo) => string | undefined;
  /** Whether a clip's row has no cell for it, so that the one before can be wider. */
  isLeftOut?: (clip: ClipInfo) => boolean;
  isNumeric?: boolean;
  isName?: boolean;
  isUnsorted?: boolean;
}

const column = (
  key: string,
  title: string,
  widthPx: number,
  text: Column["text"],
  kind?: Partial<Column>,
): Column => ({ key, title, widthPx, text, ...kind });

const [NUMERIC, NAME, UNSORTED] = [{ isNumeric: true }, { isName: true }, { isUnsorted: true }];
const CIRCLED: Partial<Column> = {
  hint: (clip) => (clip.circled ? "Circled" : undefined),
  cellClass: (clip) => (clip.circled && clip.take ? "circled" : undefined),
};

const codecOf = (clip: ClipInfo): string =>
  isSound(clip) ? soundCodec(clip) : codecName(clip.codec);
/** A sound file's tracks, or the file that a picture is synced to. */
const soundOf = (clip: ClipInfo): string | null =>
  isSound(clip) ? tracksText(clip) : clip.synced_sound && fileName(clip.synced_sound.path);

export const COLUMNS: Column[] = [
  column("name", "Name", 220, nameOf, NAME),
  column("rating", "Rating", 64, (clip) => stars(clip.rating)),
  column("scene", "Scene", 48, (clip) => clip.scene, UNSORTED),
  column("take", "Take", 42, (clip) => clip.take, { ...UNSORTED, ...CIRCLED }),
  column("duration", "Length", 62, (clip) => length(clip.duration_s), NUMERIC),
  column("codec", "Codec", 84, codecOf),
  column("res", "Frame", 80, frameSize),
  column("fps", "Rate", 58, rate, NUMERIC),
  column("bits", "Bits", 44, (clip) => clip.bit_depth, NUMERIC),
  column("channels", "Audio", 56, (clip) => clip.audio_channels || "", NUMERIC),
  column("timecode", "Timecode", 88, (clip) => clip.timecode),
  column("date", "Shot", 116, (clip) => date(clip.created)),
  column("camera", "Camera", 140, (clip) => clip.camera, NAME),
  column("reel", "Reel", 70, (clip) => clip.reel),
  column("sound", "Sound", 140, soundOf, UNSORTED),
  column("size", "Size", 66, (clip) => bytes(clip.size_bytes), NUMERIC),
  column("path", "Folder", 280, (clip) => pathOf(clip).slice(0, -nameOf(clip).length - 1), NAME),
];

export const columnsNamed = (...keys: string[]): Column[] =>
  keys.map((key) => COLUMNS.find((it) => it.key === key)!);
