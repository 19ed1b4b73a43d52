import type { ClipInfo } from "../api/types";
import {
  bytes,
  codecName,
  date,
  fieldOf,
  frameSize,
  length,
  nameOf,
  pathOf,
  rate,
  stars,
} from "../text/format";

export interface Column {
  /** The key that the API sorts by. */
  key: string;
  title: string;
  /** Until the user drags it. */
  widthPx: number;
  text: (clip: ClipInfo) => string | number | null | undefined;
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
const slate = (name: string) => (clip: ClipInfo) =>
  fieldOf(clip.fields, name) ?? clip.details[name];

export const COLUMNS: Column[] = [
  column("name", "Name", 220, nameOf, NAME),
  column("rating", "Rating", 64, (clip) => stars(clip.rating)),
  column("scene", "Scene", 48, slate("Scene"), UNSORTED),
  column("take", "Take", 36, slate("Take"), UNSORTED),
  column("duration", "Length", 62, (clip) => length(clip.duration_s), NUMERIC),
  column("codec", "Codec", 84, (clip) => codecName(clip.codec)),
  column("res", "Frame", 80, frameSize),
  column("fps", "Rate", 58, rate, NUMERIC),
  column("bits", "Bits", 44, (clip) => clip.bit_depth, NUMERIC),
  column("channels", "Audio", 56, (clip) => clip.audio_channels || "", NUMERIC),
  column("timecode", "Timecode", 88, (clip) => clip.timecode),
  column("date", "Shot", 116, (clip) => date(clip.created)),
  column("camera", "Camera", 140, (clip) => clip.camera, NAME),
  column("reel", "Reel", 70, (clip) => clip.reel),
  column("size", "Size", 66, (clip) => bytes(clip.size_bytes), NUMERIC),
  column("path", "Folder", 280, (clip) => pathOf(clip).slice(0, -nameOf(clip).length - 1), NAME),
];
