/** Changing the selection by keys and clicks. */

import { batch } from "solid-js";
import { get } from "../api/client";
import { setLayout } from "./layout";
import { refresh } from "./refresh";
import { clipAt, indexOf, results, total } from "./results";
import { revealCursor, spot } from "./scroll";
import { anchor, cursor, focused, select, selected, selectOnly } from "./selection";
import { say } from "./toasts";
import { waitFor } from "./turns";
import { number } from "../text/format";

/** The clips from one to another, if all their pages are loaded. */
function loadedRange(ends: number[]): number[] | undefined {
  const [a, b] = ends.map(indexOf);
  if (a === undefined || b === undefined) return undefined;
  const ids = [];
  for (let index = Math.min(a, b); index <= Math.max(a, b); index++) {
    const clip = clipAt(index);
    if (!clip) return undefined;
    ids.push(clip.id!);
  }
  return ids;
}

/** The next key moves from the cursor, so it waits until that has a place. */
function selectAndPlace(clips: Iterable<number>, at?: number, from?: number): void {
  select(new Set(clips), at, from);
  if (cursor() !== undefined && !focused()) waitFor(refresh());
}

function extendTo(to: number, kept: Iterable<number> = [], then?: () => void): void {
  const from = anchor() ?? to;
  const finish = (range: number[]): void => {
    selectAndPlace([...kept, ...range], to, from);
    then?.();
  };
  const range = loadedRange([from, to]);
  if (range) finish(range);
  else waitFor(get<number[]>("clip-ids", { ...results()!.search, from, to }).then(finish));
}

export function moveTo(wanted: number, extend = false): void {
  const index = Math.max(0, Math.min(wanted, total() - 1));
  const arrive = (clip = clipAt(index)): void => {
    if (!clip) return;
    if (extend) return extendTo(clip.id!, [], revealCursor);
    selectOnly(clip.id!);
    revealCursor();
  };
  if (clipAt(index)) arrive();
  else waitFor(refresh(index).then(() => arrive()));
}

/** With nothing selected, it only takes up the first clip on screen. */
export function moveBy(places: number, extend = false): void {
  moveTo(focused() ? focused()!.index + places : spot().top, extend);
}

export function click(id: number, { ctrlKey, metaKey, shiftKey }: MouseEvent): void {
  const kept = new Set(ctrlKey || metaKey ? selected() : []);
  if (shiftKey) extendTo(id, kept);
  else if (kept.delete(id)) selectAndPlace(kept);
  else selectAndPlace(kept.add(id), id, id);
}

export function selectAll(): void {
  const finish = (ids: number[]): void => {
    selectAndPlace(ids, cursor() ?? clipAt(spot().top)?.id ?? undefined);
    if (ids.length < total()) say(`The first ${number(ids.length)} clips are selected.`);
  };
  if (results()) waitFor(get<number[]>("clip-ids", results()!.search).then(finish));
}

/** Keys change only the clip that the viewer shows, so no other stays selected behind it. */
export function openViewer(id = cursor()): void {
  if (id === undefined) return;
  batch(() => {
    selectOnly(id);
    setLayout("viewer", true);
  });
}
