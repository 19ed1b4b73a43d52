import type { ClipInfo } from "../api/types";
import {
  bytes,
  codecName,
  date,
  frameSize,
  length,
  nameOf,
  pathOf,
  rate,
  stars,
} from "../text/format";

interface Column {
  /** The key that the API sorts by. */
  key: string;
  title: string;
  isNumeric?: boolean;
  text: (clip: ClipInfo) => string | number | null;
}

/** Their widths are in `browser.css`. */
export const COLUMNS: Column[] = [
  { key: "name", title: "Name", text: nameOf },
  { key: "rating", title: "Rating", text: (clip) => stars(clip.rating) },
  { key: "duration", title: "Length", isNumeric: true, text: (clip) => length(clip.duration_s) },
  { key: "codec", title: "Codec", text: (clip) => codecName(clip.codec) },
  { key: "res", title: "Frame", text: frameSize },
  { key: "fps", title: "Rate", isNumeric: true, text: rate },
  { key: "bits", title: "Bits", isNumeric: true, text: (clip) => clip.bit_depth },
  { key: "channels", title: "Audio", isNumeric: true, text: (clip) => clip.audio_channels || "" },
  { key: "timecode", title: "Timecode", text: (clip) => clip.timecode },
  { key: "date", title: "Shot", text: (clip) => date(clip.created) },
  { key: "camera", title: "Camera", text: (clip) => clip.camera },
  { key: "reel", title: "Reel", text: (clip) => clip.reel },
  { key: "size", title: "Size", isNumeric: true, text: (clip) => bytes(clip.size_bytes) },
  {
    key: "path",
    title: "Folder",
    text: (clip) => pathOf(clip).slice(0, -nameOf(clip).length - 1),
  },
];
