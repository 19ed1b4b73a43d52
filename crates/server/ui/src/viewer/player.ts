import {
  type Accessor,
  batch,
  createEffect,
  createMemo,
  createSignal,
  on,
  onCleanup,
} from "solid-js";
import { mediaAddress, reasonOf, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { nearestStill, type Still, stillOf } from "../state/filmstrip";
import { latestOnly } from "../state/latest";
import { frameAt, framesOf, loadTimeline, timelineOf, timeOf } from "../state/timelines";
import { withoutPath } from "../text/format";
import { isMuted, lookOf, soundKeyOf, soundOf } from "./options";
import { canPlayOriginal, nextEvent, streamPreview } from "./sources";

/** At these the video element plays, with sound. Other speeds show frame after frame. */
const SPEEDS_WITH_SOUND = [1, 2];

type Source = "original" | "preview";

interface WantedFrame {
  url: string;
  index: number;
  /** What to show instead if it cannot be had. */
  tiles: Still[];
  /** Of a picture that analysis has kept, which may be nearer than any of those. */
  storedUrl: string | false;
  shuttle: AbortSignal | null;
}

export interface Player {
  index: Accessor<number>;
  /** 0 is paused. */
  speed: Accessor<number>;
  /** The frame to show. While there is none, the video element shows. */
  still: Accessor<Still | undefined>;
  source: Accessor<Source | undefined>;
  error: Accessor<string | undefined>;
  seek: (index: number) => void;
  run: (speed: number) => void;
}

const storedStill = (url: string, options: RequestInit): Promise<Still[]> =>
  request(url, options)
    .then(stillOf)
    .then(
      (still) => [{ ...still, standIn: "analysis" }],
      () => [],
    );

/** The clip stays the same one, though its drive may come and go. */
export function createPlayer(
  current: Accessor<ClipInfo>,
  video: HTMLVideoElement,
  widthPx: Accessor<number>,
  filmstrip: Accessor<Still[] | undefined>,
  solo: Accessor<number[]>,
): Player {
  const opened = current();
  const latest = createMemo(current, opened, {
    equals: (a, b) => a.status === b.status && a.proxy === b.proxy,
  });
  const [index, setIndex] = createSignal(opened.found_at ?? 0);
  /** Where the clock is while shuttling. The playhead follows as each picture arrives. */
  const [aim, setAim] = createSignal<number>();
  const [speed, setSpeed] = createSignal(0);
  const [still, setStill] = createSignal<Still>();
  const [source, setSource] = createSignal<Source>();
  const [stillError, setStillError] = createSignal<string>();
  const [playError, setPlayError] = createSignal<string>();
  const closing = new AbortController();
  let running = new AbortController();
  let originalFailed = false;

  const lastIndex = (): number => framesOf(opened) - 1;
  const isPlaying = createMemo(() => SPEEDS_WITH_SOUND.includes(speed()));
  const isShelved = (): boolean => ["offline", "missing"].includes(latest().status);
  const clamp = (at: number): number => Math.max(0, Math.min(Math.floor(at), lastIndex()));
  const explain = (cause: unknown): string =>
    withoutPath(latest(), reasonOf(cause)).replace(/\.$/, "");
  const error = (): string | undefined => playError() ?? stillError();
  const replaceStill = (next?: Still): void => {
    if (still() && still()!.standIn !== "filmstrip") URL.revokeObjectURL(still()!.url);
    setStill(next);
  };

  // One request at a time and always for the latest frame, so that scrubbing never falls behind.
  const showFrame = latestOnly<WantedFrame>(async (wanted) => {
    try {
      const fetched = await stillOf(await request(wanted.url, closing));
      // One that comes after the shuttle has stopped would overshoot.
      if (source() === undefined && !wanted.shuttle?.aborted) replaceStill(fetched);
      else URL.revokeObjectURL(fetched.url);
      setStillError(undefined);
    } catch (cause) {
      const stored = wanted.storedUrl ? await storedStill(wanted.storedUrl, closing) : [];
      const tile = nearestStill([...wanted.tiles, ...stored], wanted.index);
      stored.forEach((it) => it === tile || URL.revokeObjectURL(it.url));
      if (tile) replaceStill(tile);
      setStillError(tile ? undefined : explain(cause));
    }
    if (wanted.shuttle?.aborted === false) setIndex(wanted.index);
  });
  const wantedIndex = createMemo(() => aim() ?? index());
  const isShuttling = createMemo(() => aim() !== undefined);
  createEffect(() => {
    const tiles = isShelved() ? filmstrip() : [];
    if (isPlaying() || !opened.codec || widthPx() === 0 || !tiles) return;
    const which = { index: wantedIndex(), width: widthPx(), ...lookOf(opened) };
    const url = mediaAddress(latest(), "frame", which);
    const storedUrl =
      isShelved() && mediaAddress(latest(), "moment", { index: which.index, width: which.width });
    showFrame({
      url,
      index: which.index,
      tiles,
      storedUrl,
      shuttle: isShuttling() ? running.signal : null,
    });
  });
  if (opened.error && !opened.codec) setStillError(explain(opened.error));

  // A file that has to be read through gives its index a piece at a time, and only then its length.
  createEffect(
    on(latest, async (clip) => {
      try {
        let known = await loadTimeline(clip, 0, closing.signal);
        for (let before = 0; known && !known.is_whole && known.frames > before;) {
          before = known.frames;
          known = await loadTimeline(clip, before, closing.signal);
        }
      } catch {
        // Asking for a frame will say what is wrong.
      }
    }),
  );
  createEffect(() => index() > lastIndex() && setIndex(lastIndex()));
  createEffect(() => (video.muted = isMuted()));
  const restart = (): unknown => isPlaying() && start(speed());
  const asked = createMemo(() => `${solo()} ${lookOf(opened).lut} ${soundKeyOf(current())}`);
  createEffect(on(asked, restart, { defer: true }));

  /** Follows the video element, which stays covered until it has said which frame it shows. */
  function followVideo(from: Source, first: number, signal: AbortSignal): void {
    const offsetS = from === "original" ? 0 : timeOf(opened, first);
    const show = (timeS: number): void => {
      if (signal.aborted) return;
      setSource(from);
      replaceStill();
      setIndex(clamp(Math.max(first, frameAt(opened, offsetS + timeS))));
      awaitFrame();
    };
    const awaitFrame = (): unknown =>
      opened.codec && "requestVideoFrameCallback" in video
        ? video.requestVideoFrameCallback((_, frame) => show(frame.mediaTime))
        : requestAnimationFrame(() => show(video.currentTime));
    awaitFrame();
  }

  /** Asks for frames by the clock, until the run is over or it leaves the clip. */
  function shuttle(signal: AbortSignal): void {
    const [fromS, startedMs] = [timeOf(opened, index()), performance.now()];
    const tick = (): void => {
      if (signal.aborted) return;
      const timeS = fromS + ((performance.now() - startedMs) / 1000) * speed();
      const frame = clamp(frameAt(opened, timeS));
      if (timeS < 0 || timeS >= timeOf(opened, lastIndex() + 1)) return seek(frame);
      if (opened.codec) setAim(frame);
      else setIndex(frame);
      requestAnimationFrame(tick);
    };
    tick();
  }

  async function play(signal: AbortSignal): Promise<void> {
    const [clip, first] = [latest(), index()];
    let isOriginal = false;
    try {
      await loadTimeline(clip, first, signal);
      const options = {
        ...lookOf(clip),
        ...soundOf(current()),
        ...(solo().length > 0 && { solo: solo().join() }),
      };
      isOriginal = !originalFailed && canPlayOriginal(clip, video, options);
      const startS = timeOf(clip, first);
      const watch = async (): Promise<void> => {
        await nextEvent(video, "playing", signal);
        followVideo(isOriginal ? "original" : "preview", first, signal);
        await nextEvent(video, "ended", signal);
      };
      signal.throwIfAborted();
      if (isOriginal) {
        if (!video.src.includes("/original") || video.error)
          video.src = mediaAddress(clip, "original");
        // WebKitGTK can stall for good on a seek that comes before this.
        if (video.readyState === video.HAVE_NOTHING)
          await nextEvent(video, "loadedmetadata", signal);
        video.currentTime = startS + (timeOf(clip, first + 1) - startS) / 4;
        video.play().catch(() => {});
      }
      const url = mediaAddress(clip, "preview", { index: first, ...options });
      const [, next] = await Promise.all([
        watch(),
        isOriginal ? undefined : streamPreview(video, url, signal),
      ]);
      if (next !== undefined || clip.frames !== null || timelineOf(clip)?.is_whole)
        setIndex(clamp(next ?? Infinity));
      start(next === undefined ? 0 : speed());
    } catch (cause) {
      if (signal.aborted) return;
      // A browser can be wrong about what it plays.
      originalFailed ||= isOriginal;
      start(isOriginal ? speed() : 0);
      if (!isOriginal) setPlayError(explain(cause));
    }
  }

  function start(wanted: number): void {
    running.abort();
    running = new AbortController();
    video.pause();
    batch(() => {
      if (wanted !== 0) setStillError(undefined);
      setPlayError(undefined);
      setSource(undefined);
      setAim(undefined);
      setSpeed(wanted);
    });
    if (SPEEDS_WITH_SOUND.includes(wanted)) void play(running.signal);
    else if (wanted !== 0) shuttle(running.signal);
  }

  function run(wanted: number): void {
    const hasSound = SPEEDS_WITH_SOUND.includes(wanted);
    if (hasSound) video.playbackRate = video.defaultPlaybackRate = wanted;
    if (hasSound && isPlaying()) return void setSpeed(wanted);
    if (wanted > 0 && index() >= lastIndex()) setIndex(0);
    start(wanted);
  }

  function seek(at: number): void {
    batch(() => {
      start(0);
      setIndex(clamp(at));
    });
  }

  onCleanup(() => {
    running.abort();
    closing.abort();
    replaceStill();
    // Lets go of the original, which the element would otherwise go on reading.
    video.removeAttribute("src");
    video.load();
  });
  return { index, speed, still, source, error, seek, run };
}
