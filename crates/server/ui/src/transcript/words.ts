/**
 * Reckoning with a transcript's words, each known by its place. They are in reading order, so time
 * goes back where two people talk at once.
 */

import type { TranscriptWord } from "../api/types";
import type { Span } from "../state/scroll";
import { isUnspaced } from "../text/words";

/** A paragraph ends at a pause, where time goes back, at a full stop once it is long, or at its limit. */
const [PAUSE_S, LONG_WORDS, MOST_WORDS] = [1.5, 40, 100];
const SENTENCE_END = /[.!?…。！？]["'”’»)]*$/;

export function paragraphsOf(words: TranscriptWord[]): Span[] {
  const paragraphs: Span[] = [];
  let first = 0;
  for (const [at, { word, start_s, end_s }] of words.entries()) {
    const [length, nextS] = [at + 1 - first, words[at + 1]?.start_s ?? Infinity];
    const isLongEnough = length >= (SENTENCE_END.test(word) ? LONG_WORDS : MOST_WORDS);
    if (nextS >= start_s && nextS - end_s < PAUSE_S && !isLongEnough) continue;
    paragraphs.push([first, at]);
    first = at + 1;
  }
  return paragraphs;
}

/** The places of those that start no earlier than any before them, and so are in order of time. */
export function leadingOf(words: TranscriptWord[]): number[] {
  let latest = 0;
  return words.flatMap(({ frame }, at) => (frame === (latest = Math.max(latest, frame)) ? at : []));
}

/** The last item for which `hasBegun` holds, as it does for all before it, or -1. */
export function lastWhere<T>(items: T[], hasBegun: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (hasBegun(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const ordered = (a: number, b: number): Span => [Math.min(a, b), Math.max(a, b)];

/** Without case, accents or punctuation. */
const folded = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Gives a function that finds a phrase. A match starts with a word, and may end inside one. */
export function finderOf(words: TranscriptWord[]): (phrase: string) => Span[] {
  let text = "";
  const starts = words.map(({ word }) => {
    const start = text.length;
    text += folded(word);
    return start;
  });
  const wordAt = (letter: number): number => lastWhere(starts, (start) => start <= letter);
  return (phrase) => {
    const [wanted, found] = [folded(phrase), [] as Span[]];
    for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + 1)) {
      const first = wordAt(at);
      if (starts[first] === at || isUnspaced(wanted))
        found.push([first, wordAt(at + wanted.length - 1)]);
    }
    return found;
  };
}
