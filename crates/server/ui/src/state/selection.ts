/** The one selection, by clip and never by row. `selecting.ts` has the ways to change it. */

import { batch, createMemo, createRoot, createSignal } from "solid-js";
import type { ClipInfo, Selection } from "../api/types";
import { setLayout } from "./layout";
import { clipIdOf, type Hit, hitAt } from "./moments";
import { clipAt, indexOf } from "./results";

/** What the server last said of some clips. */
export interface Survey extends Selection {
  of: ReadonlySet<number>;
}

/** Chosen moments, by their keys. Their clips are the selection, though the list may lack them. */
export interface ChosenMoments {
  /** Where each was last seen. */
  places: ReadonlyMap<string, number>;
  cursor: string;
  anchor: string;
}

const [selected, setSelected] = createSignal<ReadonlySet<number>>(new Set());
const [cursor, setCursor] = createSignal<number>();
const [anchor, setAnchor] = createSignal<number>();
/** The cursor is the clip that keys move from, and the anchor that from which Shift selects. */
export { anchor, cursor, selected };

const [momentChoice, setMomentChoice] = createSignal<ChosenMoments>();
/** The clip of the cursor's moment, as the server last gave it. */
const [momentClip, setMomentClip] = createSignal<ClipInfo>();
export { momentChoice, momentClip, setMomentClip };

/** The cursor's moment and its place. */
export function focusedMoment(): { place: number; hit: Hit } | undefined {
  const choice = momentChoice();
  const place = choice?.places.get(choice.cursor);
  const hit = place === undefined ? undefined : hitAt(place);
  return hit && hit.key === choice!.cursor ? { place: place!, hit } : undefined;
}

const [lastSurvey, setSurvey] = createSignal<Survey>();
export { setSurvey };
/** What was said of an earlier selection must not pass for this one's. */
export const survey = (): Survey | undefined =>
  lastSurvey()?.of === selected() ? lastSurvey() : undefined;

/** The cursor's clip and, unless it is there for a moment, its place in the list. */
export const focused = createRoot(() =>
  createMemo<{ index?: number; clip: ClipInfo } | undefined>((last) => {
    if (momentChoice()) return momentClip()?.id === cursor() ? { clip: momentClip()! } : undefined;
    const index = indexOf(cursor());
    if (index !== undefined) return { index, clip: clipAt(index)! };
    // A scan can push it off its page before that arrives, and the viewer must not close for it.
    return last?.clip.id === cursor() ? last : undefined;
  }),
);

/** Both the cursor and the anchor are always selected, so that what is shown is what keys change. */
export function select(clips: ReadonlySet<number>, at = cursor(), from = anchor()): void {
  const kept = (id?: number) => (id !== undefined && clips.has(id) ? id : undefined);
  const newCursor = kept(at) ?? kept(cursor()) ?? kept(from) ?? clips.values().next().value;
  batch(() => {
    setMomentChoice(undefined);
    setSelected(clips);
    setCursor(newCursor);
    setAnchor(kept(from) ?? newCursor);
    if (clips.size === 0) setLayout("viewer", false);
  });
}

export function selectMoments(choice: ChosenMoments): void {
  const id = clipIdOf(choice.cursor);
  batch(() => {
    const isSameClip = momentChoice() !== undefined && momentClip()?.id === id;
    select(new Set([...choice.places.keys()].map(clipIdOf)), id, id);
    setMomentChoice(choice);
    // Its page may be older than a change to its log, until the next refresh.
    if (!isSameClip) setMomentClip(focusedMoment()?.hit.clip);
  });
}

export const selectOnly = (id: number): void => select(new Set([id]), id, id);
export const clearSelection = (): void => select(new Set());
