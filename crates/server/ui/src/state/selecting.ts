/** Changing the selection by keys and clicks. */

import { batch } from "solid-js";
import { get } from "../api/client";
import { number } from "../text/format";
import { openMoment } from "./choosing";
import { layout, setLayout } from "./layout";
import { refresh } from "./refresh";
import { clipAt, indexOf, results, total } from "./results";
import { revealCursor, spot } from "./scroll";
import {
  anchor,
  clearSelection,
  cursor,
  momentChoice,
  select,
  selected,
  selectOnly,
} from "./selection";
import { say } from "./toasts";
import { waitFor } from "./turns";

const MOST_TRIES = 5;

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

function extendTo(to: number, kept: Iterable<number> = [], then?: () => void): void {
  const from = anchor() ?? to;
  const finish = (range: number[]): void => {
    select(new Set([...kept, ...range]), to, from);
    then?.();
  };
  const range = loadedRange([from, to]);
  if (range) finish(range);
  else waitFor(get<number[]>("clip-ids", { ...results()!.search, from, to }).then(finish));
}

/** The list may shift while a page is fetched, so the place is worked out afresh each time. */
function move(placeOf: () => number | undefined, extend: boolean, tries = MOST_TRIES): void {
  const wanted = placeOf();
  const index = wanted && Math.max(0, Math.min(wanted, total() - 1));
  const id = index === undefined ? undefined : clipAt(index)?.id;
  if (id && extend) extendTo(id, [], revealCursor);
  else if (id) {
    selectOnly(id);
    revealCursor();
  } else if (total() > 0) {
    const again = (): void => {
      if (tries === 0) throw new Error("the list could not be read there. Try again");
      move(placeOf, extend, tries - 1);
    };
    waitFor(refresh(index).then(again));
  }
}

export const moveTo = (index: number, extend = false): void => move(() => index, extend);

/** With nothing selected, it only takes up the first clip on screen. */
export function moveBy(places: number, extend = false): void {
  const placeOf = (): number | undefined => {
    if (cursor() === undefined) return spot().top;
    const from = indexOf(cursor());
    return from === undefined ? undefined : from + places;
  };
  move(placeOf, extend);
}

export function click(id: number, { ctrlKey, metaKey, shiftKey }: MouseEvent): void {
  // The clips of chosen moments need not be in the list, so nothing can be added to them.
  if (momentChoice()) clearSelection();
  const kept = new Set(ctrlKey || metaKey ? selected() : []);
  if (shiftKey) extendTo(id, kept);
  else if (kept.delete(id)) select(kept);
  else select(kept.add(id), id, id);
}

export function selectAll(): void {
  const finish = (ids: number[]): void => {
    select(new Set(ids), cursor() ?? clipAt(spot().top)?.id ?? undefined);
    if (ids.length < total()) say(`The first ${number(ids.length)} clips are selected.`);
  };
  if (results()) waitFor(get<number[]>("clip-ids", results()!.search).then(finish));
}

/** Keys change only the clip that the viewer shows, so no other stays selected behind it. */
export function openViewer(clip?: number): void {
  const id = clip ?? cursor();
  if (id === undefined) return;
  if (clip === undefined && momentChoice()) return layout.viewer ? undefined : openMoment();
  batch(() => {
    selectOnly(id);
    setLayout("viewer", true);
  });
  revealCursor();
}
