/** The one selection, by clip and never by row. `selecting.ts` has the ways to change it. */

import { batch, createMemo, createRoot, createSignal } from "solid-js";
import type { ClipInfo, Selection } from "../api/types";
import { setLayout } from "./layout";
import { clipAt, indexOf } from "./results";

/** What the server last said of some clips. */
export interface Survey extends Selection {
  of: ReadonlySet<number>;
}

const [selected, setSelected] = createSignal<ReadonlySet<number>>(new Set());
const [cursor, setCursor] = createSignal<number>();
const [anchor, setAnchor] = createSignal<number>();
/** The cursor is the clip that keys move from, and the anchor that from which Shift selects. */
export { anchor, cursor, selected };

const [lastSurvey, setSurvey] = createSignal<Survey>();
export { setSurvey };
/** What was said of an earlier selection must not pass for this one's. */
export const survey = (): Survey | undefined =>
  lastSurvey()?.of === selected() ? lastSurvey() : undefined;

/** The cursor's clip and its place. */
export const focused = createRoot(() =>
  createMemo<{ index: number; clip: ClipInfo } | undefined>((last) => {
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
    setSelected(clips);
    setCursor(newCursor);
    setAnchor(kept(from) ?? newCursor);
    if (clips.size === 0) setLayout("viewer", false);
  });
}

export const selectOnly = (id: number): void => select(new Set([id]), id, id);
export const clearSelection = (): void => select(new Set());
