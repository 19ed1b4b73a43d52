import type { ClipInfo } from "../api/types";
import { firstFrameWhere, fpsOf, framesOf, timelineOf, timeOf } from "../state/timelines";
import { fraction, pad } from "./format";

/** How a clip's timecode counts. A count is of frames since midnight. */
class Clock {
  readonly fps: number;
  /** Drop-frame skips this many labels at the start of each minute but every tenth. */
  readonly skipped: number;
  readonly tenMinutes: number;
  readonly first: number;
  /** Ticks a second, and counts to a tick. */
  readonly rate: number;
  readonly step: number;

  constructor(clip: ClipInfo) {
    const start = clip.timecode ?? "00:00:00:00";
    this.rate = clip.clock_rate ? fraction(clip.clock_rate) : fpsOf(clip);
    const ownRate = clip.timecode_rate ? fraction(clip.timecode_rate) : this.rate;
    this.step = Math.abs(ownRate / this.rate - 1) < 0.01 ? 1 : ownRate / this.rate;
    this.fps = Math.max(1, Math.round(ownRate));
    this.skipped = start.includes(";") ? this.fps / 15 : 0;
    this.tenMinutes = this.fps * 600 - 9 * this.skipped;
    this.first = this.countOf(start.split(/[:;]/).map(Number));
  }

  get day(): number {
    return this.tenMinutes * 144;
  }

  countOf([hours = 0, minutes = 0, seconds = 0, frames = 0]: number[]): number {
    const allMinutes = hours * 60 + minutes;
    const skipped = this.skipped * (allMinutes - Math.floor(allMinutes / 10));
    return (allMinutes * 60 + seconds) * this.fps + frames - skipped;
  }

  hasLabel([, minutes = 0, seconds = 0, frames = 0]: number[]): boolean {
    const isDropped = minutes % 10 > 0 && seconds === 0 && frames < this.skipped;
    return minutes < 60 && seconds < 60 && frames < this.fps && !isDropped;
  }

  labelOf(count: number): string {
    const { fps, skipped, tenMinutes } = this;
    const frame = count % this.day;
    const shortMinutes =
      9 * Math.floor(frame / tenMinutes) +
      Math.floor(Math.max(0, (frame % tenMinutes) - skipped) / (fps * 60 - skipped));
    const label = frame + skipped * shortMinutes;
    const clock = [label / fps / 3600, (label / fps / 60) % 60, (label / fps) % 60];
    return `${clock.map(pad).join(":")}${skipped ? ";" : ":"}${pad(label % fps)}`;
  }

  /** Counts from the clip's first frame to one that starts at a time. */
  elapsedAt(timeS: number): number {
    return Math.floor(Math.round(timeS * this.rate) * this.step + 1e-6);
  }
}

/** The source timecode of a frame, or its time from zero if the clip has none. */
export function timecodeAt(clip: ClipInfo, index: number, timeS = timeOf(clip, index)): string {
  const clock = new Clock(clip);
  return clock.labelOf(clock.first + clock.elapsedAt(timeS));
}

/** The time from midnight at which a clip's timecode starts. NaN if it has none. */
export function startOfDayS(clip: ClipInfo): number {
  return clip.timecode ? new Clock(clip).first / fraction(clip.timecode_rate ?? "25/1") : NaN;
}

export function timecodeRate({ timecode, timecode_rate }: ClipInfo): string {
  if (!timecode_rate) return "";
  const fps = Number(fraction(timecode_rate).toFixed(3));
  return `${fps} fps${timecode?.includes(";") ? " drop-frame" : ""}`;
}

/**
 * The frame that typed text names, as in an editor: a timecode, or only its last fields or digits;
 * `+` or `-` and a number of frames; or `#` and a frame's number. Throws if it names none.
 */
export function frameNamed(clip: ClipInfo, text: string, current: number): number {
  const clock = new Clock(clip);
  const [, sign, body] = /^([-+#]?)(\d[\d:;.,]*)$/.exec(text.replace(/\s/g, "")) ?? [];
  const typed = /\D/.test(body ?? "")
    ? body!.split(/\D/)
    : (body?.padStart(2 * Math.ceil(body.length / 2), "0").match(/../g) ?? []);
  if (!body || (!sign && typed.length > 4) || typed.includes(""))
    throw new Error("Type a timecode, +10, -10 or #250");

  const now = (sign ? "0:0:0:0" : timecodeAt(clip, current)).split(/[:;]/);
  const fields = [...now.slice(0, -typed.length), ...typed].slice(-4).map(Number);
  const direction = sign === "-" ? -1 : 1;
  const elapsedAt = (index: number): number => clock.elapsedAt(timeOf(clip, index));
  const at = (elapsed: number): number => {
    const first = firstFrameWhere(clip, (index) => elapsedAt(index) >= elapsed);
    return first - Number(elapsedAt(first) > elapsed);
  };
  let index;
  if (sign === "#") index = Number(body);
  else if (sign && /^\d+$/.test(body)) index = current + direction * Number(body);
  else if (sign) index = at(elapsedAt(current) + direction * clock.countOf(fields));
  else if (clock.hasLabel(fields))
    index = at((((clock.countOf(fields) - clock.first) % clock.day) + clock.day) % clock.day);
  else
    throw new Error(
      `There is no such timecode at ${clock.fps} fps${clock.skipped ? " drop-frame" : ""}`,
    );

  if (index >= 0 && index < framesOf(clip)) return index;
  const isKnown = clip.frames !== null || timelineOf(clip)?.is_whole;
  const last = `${isKnown ? "" : "about "}${timecodeAt(clip, framesOf(clip) - 1)}`;
  throw new Error(`The clip runs from ${timecodeAt(clip, 0)} to ${last}`);
}
