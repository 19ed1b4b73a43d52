/**
 * Plays cuts one after another. Each has a video element of its own, with a preview of exactly its
 * frames, which is loaded while those before it play. A cut is then only a change of element.
 */

import { mediaAddress } from "../api/client";
import { sleep } from "../state/latest";
import { frameAt, loadTimeline, timeOf } from "../state/timelines";
import { lookOf, soundOf } from "../viewer/options";
import { nextEvent, streamPreview } from "../viewer/sources";
import { type Cut, faultOf } from "./cuts";

/** Enough for a run of short cuts, each of which takes a moment to start. */
const MOST_DECKS = 6;

export interface Audience {
  /** The elements are put in this. The one that plays has the class `showing`. */
  stage: HTMLElement;
  isMuted: () => boolean;
  onFrame: (cut: Cut, frame: number) => void;
  onSkip: (cut: Cut, cause: unknown) => void;
}

interface Deck {
  cut: Cut;
  first: number;
  video: HTMLVideoElement;
  /** Both fail if it cannot be played. */
  canPlay: Promise<unknown>;
  hasEnded: Promise<unknown>;
  next: Promise<Deck | undefined>;
}

function discard(video: HTMLVideoElement): void {
  video.removeAttribute("src");
  video.load();
  video.remove();
}

/** Once a still has taken the place of the last picture that was played. */
export const clearStage = (stage: HTMLElement): void =>
  stage.querySelectorAll("video").forEach(discard);

/** Gives the frame at which the cut goes on, if its preview stops before that. */
async function load(cut: Cut, first: number, video: HTMLVideoElement, signal: AbortSignal) {
  if (faultOf(cut)) throw new Error(faultOf(cut));
  const { clip, entry } = cut;
  await loadTimeline(clip, entry.last_frame ?? first, signal);
  const frames = { index: first, ...(entry.last_frame !== null && { last: entry.last_frame }) };
  const url = mediaAddress(clip, "preview", { ...frames, ...lookOf(clip), ...soundOf(clip) });
  return streamPreview(video, url, signal, { waits: true });
}

/** Plays from a frame of the first cut to the end of the last. It fails only if it is stopped. */
export async function playThrough(
  cuts: Cut[],
  firstFrame: number,
  audience: Audience,
  signal: AbortSignal,
): Promise<void> {
  const unplayed = new Set<HTMLVideoElement>();
  let playing: HTMLVideoElement | undefined;
  signal.addEventListener("abort", () => {
    playing?.pause();
    unplayed.forEach(discard);
  });

  // A preview is read only so far ahead of its element, and the next starts when it is all read. So
  // they are made one at a time, and no sooner than needed.
  function prepare(at: number, from?: number): Deck | undefined {
    const cut = cuts[at];
    if (!cut || signal.aborted) return undefined;
    const [first, video] = [from ?? cut.first, document.createElement("video")];
    video.playsInline = true;
    unplayed.add(audience.stage.appendChild(video));
    const loaded = load(cut, first, video, signal);
    const unlessItFails = (name: string): Promise<unknown> => {
      const event = nextEvent(video, name, signal);
      const outcome = Promise.race([event, loaded.then(() => event)]);
      // Nobody waits for it until its turn.
      outcome.catch(() => {});
      return outcome;
    };
    const prepareNext = async (): Promise<Deck | undefined> => {
      const goesOnAt = await loaded.catch(() => undefined);
      while (unplayed.size >= MOST_DECKS && !signal.aborted) await sleep(50);
      return goesOnAt === undefined ? prepare(at + 1) : prepare(at, goesOnAt);
    };
    const [canPlay, hasEnded] = [unlessItFails("canplay"), unlessItFails("ended")];
    return { cut, first, video, canPlay, hasEnded, next: prepareNext() };
  }

  function follow({ cut, first, video }: Deck, timeS: number): void {
    if (signal.aborted || playing !== video) return;
    const frame = frameAt(cut.clip, timeOf(cut.clip, first) + timeS);
    video.muted = audience.isMuted();
    audience.onFrame(cut, Math.max(first, Math.min(frame, cut.last)));
  }

  async function play(deck: Deck): Promise<void> {
    const { cut, video } = deck;
    await deck.canPlay;
    signal.throwIfAborted();
    unplayed.delete(video);
    playing = video;
    const show = (timeS: number): void => {
      follow(deck, timeS);
      if (playing !== video || signal.aborted) return;
      if (cut.clip.codec && "requestVideoFrameCallback" in video)
        video.requestVideoFrameCallback((_, frame) => show(frame.mediaTime));
      else requestAnimationFrame(() => show(video.currentTime));
    };
    const shown = audience.stage.querySelectorAll<HTMLVideoElement>(".showing");
    video.classList.add("showing");
    show(0);
    const started = video.play();
    shown.forEach(discard);
    await Promise.all([started, deck.hasEnded]);
    follow(deck, Infinity);
  }

  for (let deck = prepare(0, firstFrame); deck; deck = await deck.next) {
    try {
      await play(deck);
    } catch (cause) {
      signal.throwIfAborted();
      if (unplayed.delete(deck.video)) discard(deck.video);
      else deck.video.pause();
      audience.onSkip(deck.cut, cause);
    }
  }
  signal.throwIfAborted();
}
