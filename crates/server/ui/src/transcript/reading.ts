/** The word at the playhead, the words that are being taken in, and what can be done with them. */

import { type Accessor, batch, createEffect, createMemo, createSignal, on } from "solid-js";
import type { TranscriptWord } from "../api/types";
import type { Span } from "../state/scroll";
import { textOf } from "../text/words";
import type { Player } from "../viewer/player";
import type { Selects } from "../viewer/selects";
import { lastWhere, ordered } from "./words";

/** A mark's text has a limit of 65,536. */
const MOST_LETTERS = 60_000;

export interface Reading {
  words: Accessor<TranscriptWord[]>;
  /** The last word that has begun, or -1. */
  place: Accessor<number>;
  /** Those that are dragged over, until they become a select. */
  range: Accessor<Span | undefined>;
  /** Goes to a word's first frame. With `from`, the words from that one to this are the range. */
  goTo: (place: number, from?: number) => void;
  step: (direction: number, extend: boolean) => void;
  makeSelect: () => void;
  dropRange: () => void;
}

export function createReading(
  words: Accessor<TranscriptWord[]>,
  player: Player,
  selects: Selects,
): Reading {
  /** Several words can start on one frame, and the playhead alone cannot tell them apart. */
  const [picked, setPicked] = createSignal<number>();
  const [anchor, setAnchor] = createSignal<number>();
  const isOnPicked = createMemo(() => words()[picked() ?? -1]?.frame === player.index());
  const place = createMemo(() =>
    isOnPicked() ? picked()! : lastWhere(words(), (it) => it.frame <= player.index()),
  );
  const range = createMemo(() =>
    anchor() === undefined || !isOnPicked() ? undefined : ordered(anchor()!, place()),
  );
  const dropRange = (): void => setAnchor(undefined);
  createEffect(on(isOnPicked, (isOn) => isOn || dropRange()));

  function goTo(wanted: number, from?: number): void {
    const word = words()[wanted];
    if (!word) return;
    batch(() => {
      setPicked(wanted);
      setAnchor(from);
      player.seek(word.frame);
    });
  }

  function step(direction: number, extend: boolean): void {
    const here = place();
    // From inside a word, back is to its start.
    const isInside =
      !extend && direction < 0 && (words()[here]?.frame ?? Infinity) < player.index();
    goTo(isInside ? here : here + direction, extend ? (anchor() ?? Math.max(0, here)) : undefined);
  }

  function makeSelect(): void {
    const span = range();
    if (!span) return;
    const taken = words().slice(span[0], span[1] + 1);
    const text = textOf(taken);
    selects.add({
      frame: taken[0]!.frame,
      last_frame: taken.reduce((last, it) => Math.max(last, it.last_frame), 0),
      text:
        text.length > MOST_LETTERS ? `${Array.from(text).slice(0, MOST_LETTERS).join("")}…` : text,
    });
    dropRange();
  }
  return { words, place, range, goTo, step, makeSelect, dropRange };
}
