import type { ClipInfo } from "../api/types";
import { fraction, pad } from "./format";

/** A clip with sound alone is counted as if it had this rate. */
export const fpsOf = (clip: ClipInfo): number => fraction(clip.frame_rate ?? "25/1");

export function framesOf(clip: ClipInfo): number {
  return (
    clip.frames ??
    (clip.duration_s === null ? Infinity : Math.max(1, Math.floor(clip.duration_s * fpsOf(clip))))
  );
}

/** The source timecode of a frame, or its time from zero if the clip has none. */
export function timecodeAt(clip: ClipInfo, index: number): string {
  const start = clip.timecode ?? "00:00:00:00";
  const ownFps = clip.timecode_rate ? fraction(clip.timecode_rate) : fpsOf(clip);
  const fps = Math.max(1, Math.round(ownFps));
  // Drop-frame skips this many labels at the start of each minute but every tenth.
  const skipped = start.includes(";") ? fps / 15 : 0;
  const tenMinutes = fps * 600 - 9 * skipped;

  const [hours = 0, minutes = 0, seconds = 0, frames = 0] = start.split(/[:;]/).map(Number);
  const allMinutes = hours * 60 + minutes;
  const first =
    (allMinutes * 60 + seconds) * fps +
    frames -
    skipped * (allMinutes - Math.floor(allMinutes / 10));
  const step = Math.abs(ownFps / fpsOf(clip) - 1) < 0.01 ? 1 : ownFps / fpsOf(clip);
  const frame = (first + Math.floor(index * step + 1e-6)) % (tenMinutes * 144);

  const shortMinutes =
    9 * Math.floor(frame / tenMinutes) +
    Math.floor(Math.max(0, (frame % tenMinutes) - skipped) / (fps * 60 - skipped));
  const label = frame + skipped * shortMinutes;
  const clock = [label / fps / 3600, (label / fps / 60) % 60, (label / fps) % 60]
    .map(pad)
    .join(":");
  return `${clock}${skipped ? ";" : ":"}${pad(label % fps)}`;
}
