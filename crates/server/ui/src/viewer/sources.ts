/** The two ways to get a moving picture into a video element. */

import { request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { sleep } from "../state/latest";
import { timelineOf } from "../state/timelines";

const AHEAD_S = 8;
const BEHIND_S = 10;
const CODECS: Record<string, string> = {
  h264: "avc1.640028",
  hevc: "hvc1.1.6.L120.90",
  av1: "av01.0.08M.08",
  vp9: "vp09.00.40.08",
  vp8: "vp8",
  aac: "mp4a.40.2",
  opus: "opus",
  vorbis: "vorbis",
};

/** Whether the browser would show the original as a preview with these options would. */
export function canPlayOriginal(
  clip: ClipInfo,
  video: HTMLVideoElement,
  options: { lut?: boolean; solo?: string; camera_sound?: boolean },
): boolean {
  const container = { mov: "mp4", matroska: "webm" }[clip.container ?? ""];
  const names = [clip.codec, ...clip.audio_tracks.map((track) => track.codec)].filter(
    (it) => it !== null,
  );
  const isPlain =
    !clip.mirrored &&
    clip.parts <= 1 &&
    !clip.has_alpha &&
    (clip.lut_id === null || options.lut === false) &&
    (clip.field_order ?? "progressive") === "progressive" &&
    (clip.bit_depth ?? 8) === 8 &&
    !clip.profile?.includes("4:");
  return (
    clip.status === "online" &&
    isPlain &&
    // Only then is the browser's clock sure to be the index's.
    (!clip.codec || timelineOf(clip)?.start_s === 0) &&
    clip.audio_tracks.length <= 1 &&
    (clip.audio_channels ?? 0) <= 2 &&
    options.solo === undefined &&
    // Only a preview has synced sound.
    options.camera_sound === true &&
    video.canPlayType(
      `video/${container}; codecs="${names.map((name) => CODECS[name] ?? "none").join(", ")}"`,
    ) !== ""
  );
}

export function nextEvent(target: EventTarget, name: string, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const over = new AbortController();
    const settle = (outcome: () => void) => () => {
      over.abort();
      outcome();
    };
    signal.throwIfAborted();
    target.addEventListener(name, settle(resolve), over);
    target.addEventListener(
      "error",
      settle(() => reject(new Error("The browser could not play it"))),
      over,
    );
    signal.addEventListener(
      "abort",
      settle(() => reject(signal.reason)),
      over,
    );
  });
}

/**
 * Feeds the element a preview, reading only a little ahead of it. Gives the frame at which the clip
 * goes on, if the preview stops before its end. The element starts to play, unless it `waits`.
 */
export async function streamPreview(
  video: HTMLVideoElement,
  url: string,
  signal: AbortSignal,
  { waits = false } = {},
): Promise<number | undefined> {
  const response = await request(url, { signal });
  const source = new MediaSource();
  video.src = URL.createObjectURL(source);
  await nextEvent(source, "sourceopen", signal);
  URL.revokeObjectURL(video.src);
  const buffer = source.addSourceBuffer(response.headers.get("Content-Type")!);
  if (!waits) video.play().catch(() => {});

  const reader = response.body!.getReader();
  const read = () =>
    reader.read().catch(() => {
      throw new Error(
        "Playing was broken off: the file could not be read, or too many are playing",
      );
    });
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    buffer.appendBuffer(chunk.value);
    await nextEvent(buffer, "updateend", signal);
    if (buffer.buffered.length === 0) continue;
    if (video.currentTime - buffer.buffered.start(0) > 2 * BEHIND_S) {
      buffer.remove(0, video.currentTime - BEHIND_S);
      await nextEvent(buffer, "updateend", signal);
    }
    while (
      !signal.aborted &&
      buffer.buffered.end(buffer.buffered.length - 1) > video.currentTime + AHEAD_S
    )
      await sleep(100);
  }
  source.endOfStream();
  return Number(response.headers.get("Rushes-Stops-Before")) || undefined;
}
