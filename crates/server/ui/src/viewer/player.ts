import { type Accessor, batch, createEffect, createSignal, onCleanup } from "solid-js";
import { mediaAddress, reasonOf, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { latestOnly } from "../state/latest";
import { withoutPath } from "../text/format";
import { fpsOf, framesOf } from "../text/timecode";
import { canPlayOriginal, nextEvent, streamPreview } from "./sources";

export interface Player {
  index: Accessor<number>;
  /** 0 is paused. At 1 the video element plays, with sound; other speeds show frame after frame. */
  speed: Accessor<number>;
  /** The frame to show, and which it is. While there is none, the video element shows. */
  still: Accessor<{ url: string; index: number } | undefined>;
  source: Accessor<"original" | "preview" | undefined>;
  error: Accessor<string | undefined>;
  seek: (index: number) => void;
  run: (speed: number) => void;
}

export function createPlayer(
  clip: ClipInfo,
  video: () => HTMLVideoElement,
  widthPx: Accessor<number>,
): Player {
  const [fps, lastIndex] = [fpsOf(clip), framesOf(clip) - 1];
  const [index, setIndex] = createSignal(clip.found_at ?? 0);
  const [speed, setSpeed] = createSignal(0);
  const [still, setStill] = createSignal<{ url: string; index: number }>();
  const [source, setSource] = createSignal<"original" | "preview">();
  const [error, setError] = createSignal<string>();
  const closing = new AbortController();
  let running = new AbortController();
  let originalFailed = false;

  const clamp = (at: number): number => Math.max(0, Math.min(Math.floor(at), lastIndex));
  const fail = (cause: unknown): void => void setError(withoutPath(clip, reasonOf(cause)));
  const replaceStill = (next?: { url: string; index: number }): void => {
    URL.revokeObjectURL(still()?.url ?? "");
    setStill(next);
  };

  // One request at a time and always for the latest frame, so that scrubbing never falls behind.
  const showFrame = latestOnly<{ index: number; width: number }>(async (wanted) => {
    try {
      const picture = await (await request(mediaAddress(clip, "frame", wanted), closing)).blob();
      if (source() === undefined)
        replaceStill({ url: URL.createObjectURL(picture), index: wanted.index });
      if (wanted.index !== 0 || speed() !== 0) setError(undefined);
    } catch (cause) {
      fail(cause);
    }
  });
  createEffect(
    () =>
      speed() !== 1 &&
      clip.codec &&
      widthPx() > 0 &&
      showFrame({ index: index(), width: widthPx() }),
  );
  if (clip.error && !clip.codec) fail(clip.error);

  /** Calls `position` at each screen refresh, until the run is over or it leaves the clip. */
  function follow(position: () => number, signal: AbortSignal): void {
    const tick = (): void => {
      if (signal.aborted) return;
      const at = position();
      setIndex(clamp(at));
      if (speed() !== 1 && (at < 0 || at > lastIndex)) run(0);
      else requestAnimationFrame(tick);
    };
    tick();
  }

  async function play(signal: AbortSignal): Promise<void> {
    const [element, first] = [video(), index()];
    const isOriginal = !originalFailed && canPlayOriginal(clip, element);
    const watch = async (): Promise<void> => {
      await nextEvent(element, "playing", signal);
      setSource(isOriginal ? "original" : "preview");
      replaceStill();
      follow(() => Math.max(first, element.currentTime * fps + (isOriginal ? 0 : first)), signal);
      await nextEvent(element, "ended", signal);
    };
    if (isOriginal) {
      if (!element.src.includes("/original") || element.error)
        element.src = mediaAddress(clip, "original");
      element.currentTime = (first + 0.1) / fps;
      element.play().catch(() => {});
    }
    try {
      await Promise.all([watch(), isOriginal || streamPreview(element, clip, first, signal)]);
      if (Number.isFinite(lastIndex) && clip.frames !== null) setIndex(lastIndex);
      run(0);
    } catch (cause) {
      if (signal.aborted) return;
      // A browser can be wrong about what it plays.
      originalFailed = true;
      run(isOriginal ? 1 : 0);
      if (!isOriginal) fail(cause);
    }
  }

  function run(wanted: number): void {
    running.abort();
    running = new AbortController();
    video().pause();
    batch(() => {
      if (wanted > 0 && index() >= lastIndex) setIndex(0);
      if (wanted !== 0) setError(undefined);
      setSource(undefined);
      setSpeed(wanted);
    });
    const [first, startedMs] = [index(), performance.now()];
    if (wanted === 1) void play(running.signal);
    else if (wanted !== 0)
      follow(() => first + ((performance.now() - startedMs) / 1000) * fps * wanted, running.signal);
  }

  function seek(at: number): void {
    batch(() => {
      run(0);
      setIndex(clamp(at));
    });
  }

  onCleanup(() => {
    running.abort();
    closing.abort();
    replaceStill();
    // Lets go of the original, which the element would otherwise go on reading.
    video().removeAttribute("src");
    video().load();
  });
  return { index, speed, still, source, error, seek, run };
}
