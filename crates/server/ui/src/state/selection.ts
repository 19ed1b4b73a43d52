import { batch, createEffect, createMemo, createSignal, on } from "solid-js";
import type { ClipInfo } from "../api/types";
import { setLayout } from "./layout";
import { clipAt, fetchClipAt, fetchIds, indexOf, results, total } from "./results";
import { attempt } from "./toasts";

interface Focus {
  index: number;
  clip: ClipInfo;
}

/** The clip that the keyboard is on, which the inspector and the viewer show. */
export const [focused, setFocused] = createSignal<Focus>();
export const [selected, setSelected] = createSignal<ReadonlySet<number>>(new Set());
/** Fires only when the user moves, so that a scan never scrolls the view. */
export const [movedTo, setMovedTo] = createSignal(0, { equals: false });

let anchor = 0;
/** Counts changes, so that a slow answer cannot undo a later one. */
let turn = 0;

export function moveFocus(wanted: number, extend = false): void {
  const index = Math.max(0, Math.min(wanted, total() - 1));
  const ours = ++turn;
  const move = async (): Promise<void> => {
    const clip = clipAt(index) ?? (await fetchClipAt(index));
    if (!clip || ours !== turn) return;
    if (!extend) anchor = index;
    batch(() => {
      setFocused({ index, clip });
      setMovedTo(index);
    });
    const ids = extend
      ? await fetchIds(Math.min(anchor, index), Math.abs(anchor - index) + 1)
      : [clip.id!];
    if (ours === turn) setSelected(new Set(ids));
  };
  attempt(move());
}

export function click(index: number, event: MouseEvent): void {
  const clip = clipAt(index);
  if (!clip || !(event.ctrlKey || event.metaKey)) return moveFocus(index, event.shiftKey);
  const ids = new Set(selected());
  if (!ids.delete(clip.id!)) ids.add(clip.id!);
  anchor = index;
  turn++;
  setFocused({ index, clip });
  setSelected(ids);
}

export function selectAll(): void {
  const ours = ++turn;
  attempt(fetchIds(0, total()).then((ids) => ours === turn && setSelected(new Set(ids))));
}

export function clearSelection(): void {
  turn++;
  batch(() => {
    setLayout("viewer", false);
    setFocused(undefined);
    setSelected(new Set<number>());
  });
}

export function followResults(): void {
  // What cannot be seen must not stay selected.
  const query = createMemo(() => results()?.search.q);
  createEffect(on(query, clearSelection));
  createEffect(
    on(results, () => {
      const index = indexOf(focused()?.clip.id ?? null);
      if (index !== undefined) setFocused({ index, clip: clipAt(index)! });
    }),
  );
}
