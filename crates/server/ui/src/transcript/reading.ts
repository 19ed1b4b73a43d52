/** The word at the playhead, the words that are being taken in, and what can be done with them. */

import { type Accessor, batch, createEffect, createMemo, createSignal, on } from "solid-js";
import type { TranscriptWord } from "../api/types";
import type { Span } from "../state/scroll";
import { textOf } from "../text/words";
import type { Player } from "../viewer/player";
import type { Selects } from "../viewer/selects";
import { lastWhere, leadingOf, ordered, paragraphsOf } from "./words";

/** A mark's text has a limit of 65,536. */
const MOST_LETTERS = 60_000;

export interface Reading {
  words: Accessor<TranscriptWord[]>;
  paragraphs: Accessor<Span[]>;
  paragraphOf: (place: number) => number;
  /** The last word that has begun, of the voice that is followed, or -1. */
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
  const paragraphs = createMemo(() => paragraphsOf(words()));
  const paragraphOf = (at: number): number => lastWhere(paragraphs(), ([first]) => first <= at);
  const leading = createMemo(() => leadingOf(words()));
  /** From the picked word to the end of its paragraph, which is followed though another voice overlaps. */
  const run = createMemo((): TranscriptWord[] => {
    const last = paragraphs()[paragraphOf(picked() ?? -1)]?.[1];
    return last === undefined ? [] : words().slice(picked(), last + 1);
  });
  const hasBegun = (word: TranscriptWord): boolean => word.frame <= player.index();
  const place = createMemo(() => {
    if (isOnPicked()) return picked()!;
    const along = lastWhere(run(), hasBegun);
    if (along >= 0 && player.index() <= run().at(-1)!.last_frame) return picked()! + along;
    return leading()[lastWhere(leading(), (at) => hasBegun(words()[at]!))] ?? -1;
  });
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
      frame: taken.reduce((first, it) => Math.min(first, it.frame), Infinity),
      last_frame: taken.reduce((last, it) => Math.max(last, it.last_frame), 0),
      text:
        text.length > MOST_LETTERS ? `${Array.from(text).slice(0, MOST_LETTERS).join("")}…` : text,
    });
    dropRange();
  }
  return { words, paragraphs, paragraphOf, place, range, goTo, step, makeSelect, dropRange };
}
