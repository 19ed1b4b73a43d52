/** Where a string-out is being watched: on a frame of an entry, which it stays on as that moves. */

import {
  type Accessor,
  batch,
  createEffect,
  createMemo,
  createSignal,
  on,
  onCleanup,
} from "solid-js";
import { reasonOf } from "../api/client";
import { restingEntry, setRestingEntry } from "../state/stringOuts";
import { frameAt, timeOf } from "../state/timelines";
import { say } from "../state/toasts";
import { nameOf, withoutPath } from "../text/format";
import { isMuted, soundKeyOf } from "../viewer/options";
import type { Cut } from "./cuts";
import { playThrough } from "./decks";

export interface Playhead {
  /** There is one unless the string-out is empty. */
  cut: Accessor<Cut | undefined>;
  /** Of that cut's clip, and inside the cut. */
  frame: Accessor<number>;
  /** `starting` until the first picture plays. */
  state: Accessor<"paused" | "starting" | "playing">;
  /** To the first frame of a cut, unless another is given. */
  goTo: (cut: Cut | undefined, frame?: number) => void;
  goToTime: (timeS: number) => void;
  /** Across cuts too. */
  step: (frames: number) => void;
  play: () => void;
  pause: () => void;
}

export function createPlayhead(cuts: Accessor<Cut[]>, stage: HTMLElement): Playhead {
  const [place, setPlace] = createSignal(restingEntry());
  const [state, setState] = createSignal<ReturnType<Playhead["state"]>>("paused");
  let running = new AbortController();

  const byId = createMemo(() => new Map(cuts().map((it) => [it.entry.id, it])));
  // When its entry is taken out, it is on the one that has taken that place.
  const cut = createMemo<Cut | undefined>(
    (last) => byId().get(place()?.id ?? 0) ?? cuts()[last?.index ?? 0] ?? cuts().at(-1),
  );
  const frame = createMemo(() => {
    const [now, at] = [cut(), place()];
    if (!now || now.entry.id !== at?.id) return now?.first ?? 0;
    return Math.max(now.first, Math.min(at.frame, now.last));
  });
  createEffect(() => {
    const id = cut()?.entry.id;
    if (id === undefined) return;
    if (id !== place()?.id) setPlace({ id, frame: frame() });
    if (state() === "paused") setRestingEntry({ id, frame: frame() });
  });

  function pause(): void {
    running.abort();
    setState("paused");
  }

  function goTo(to: Cut | undefined, at = to?.first): void {
    batch(() => {
      pause();
      if (to) setPlace({ id: to.entry.id, frame: at! });
    });
  }

  function goToTime(timeS: number): void {
    const to = cuts().findLast((it) => it.lengthS > 0 && it.startS <= timeS) ?? cuts()[0];
    if (to) goTo(to, frameAt(to.clip, timeOf(to.clip, to.first) + timeS - to.startS));
  }

  function step(frames: number): void {
    let [to, at] = [cut(), frame() + frames];
    for (let next; to && at > to.last && (next = cuts()[to.index + 1]); to = next)
      at = next.first + (at - to.last - 1);
    for (let next; to && at < to.first && (next = cuts()[to.index - 1]); to = next)
      at = next.last - (to.first - at - 1);
    goTo(to, at);
  }

  function play(): void {
    if (cut() === cuts().at(-1) && frame() === cut()?.last && state() === "paused") goTo(cuts()[0]);
    if (!cut()) return;
    running.abort();
    running = new AbortController();
    setState("starting");
    const onFrame = ({ entry }: Cut, at: number): void =>
      batch(() => {
        setPlace({ id: entry.id, frame: at });
        setState("playing");
      });
    const onSkip = ({ clip }: Cut, cause: unknown): void =>
      say(
        `Skipped ${nameOf(clip)}. ${withoutPath(clip, reasonOf(cause)).replace(/\.$/, "")}.`,
        true,
      );
    const audience = { stage, isMuted, onFrame, onSkip };
    playThrough(cuts().slice(cut()!.index), frame(), audience, running.signal).then(
      pause,
      () => {},
    );
  }

  // What has been loaded ahead is of the string-out as it was.
  const outline = createMemo(() =>
    JSON.stringify(cuts().map((it) => [it.entry, it.clip.look, soundKeyOf(it.clip)])),
  );
  createEffect(on(outline, () => state() !== "paused" && (cut() ? play() : pause())));
  onCleanup(() => running.abort());
  return { cut, frame, state, goTo, goToTime, step, play, pause };
}
