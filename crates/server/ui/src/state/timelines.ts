/** When the frames of the clips in use are shown. Until a clip's index has come, its rate stands in. */

import { createSignal, untrack } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo, TimelineInfo } from "../api/types";
import { fraction } from "../text/format";

const MOST_KEPT = 64;
/** A frame counts as showing from this long before its time, as times are rounded. */
const EARLY_S = 0.002;

const [timelines, setTimelines] = createSignal(new Map<string, TimelineInfo>());
const keyOf = (clip: ClipInfo): string => `${clip.id} ${clip.look}`;

export const timelineOf = (clip: ClipInfo): TimelineInfo | undefined =>
  timelines().get(keyOf(clip));

/** Gets it as far as a frame. A file with no index of its own has to be read that far first. */
export async function loadTimeline(
  clip: ClipInfo,
  index: number,
  signal?: AbortSignal,
): Promise<TimelineInfo | undefined> {
  const reaches = (frame: number, it = timelineOf(clip)) =>
    it && (it.is_whole || it.frames > frame);
  if (clip.codec && !reaches(index)) {
    const url = mediaAddress(clip, "timeline", { index });
    const found = (await (await request(url, signal && { signal })).json()) as TimelineInfo | null;
    if (found && !reaches(found.frames)) {
      const kept = [...timelines()].slice(1 - MOST_KEPT);
      setTimelines(new Map([...kept, [keyOf(clip), found]]));
    }
  }
  return timelineOf(clip);
}

/** So that their timecodes are exact. If it fails, they stay as the clip's rate gives them. */
export function loadTimesOfMarks(clip: ClipInfo, signal?: AbortSignal): void {
  const last = clip.marks.reduce((most, it) => Math.max(most, it.last_frame ?? it.frame), 0);
  if (last > 0) untrack(() => loadTimeline(clip, last, signal)).catch(() => {});
}

/** A clip with sound alone is counted as if it had this rate. */
export const fpsOf = (clip: ClipInfo): number => fraction(clip.frame_rate ?? "25/1");

export function framesOf(clip: ClipInfo): number {
  const timeline = timelineOf(clip);
  if (timeline?.is_whole) return timeline.frames;
  const estimate = clip.duration_s === null ? Infinity : Math.floor(clip.duration_s * fpsOf(clip));
  return clip.frames ?? Math.max(1, estimate, timeline?.frames ?? 0);
}

/** When a frame starts, from the first. */
export function timeOf(clip: ClipInfo, index: number): number {
  const timesUs = timelineOf(clip)?.times_us ?? [0];
  const known = Math.min(index, timesUs.length - 1);
  return timesUs[known]! / 1e6 + (index - known) / fpsOf(clip);
}

/** The first frame for which `isLater` holds, as it does for all that follow. */
export function firstFrameWhere(clip: ClipInfo, isLater: (index: number) => boolean): number {
  let [low, high] = [0, Math.min(framesOf(clip), 2 ** 31)];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (isLater(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The frame that is showing at a time, or -1 before the first. */
export const frameAt = (clip: ClipInfo, timeS: number): number =>
  firstFrameWhere(clip, (index) => timeOf(clip, index) > timeS + EARLY_S) - 1;
