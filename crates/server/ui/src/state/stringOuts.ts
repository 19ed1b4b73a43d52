/** The library's string-outs, and the one that is open. */

import { batch, createEffect, createSignal, on } from "solid-js";
import { get } from "../api/client";
import type { StringOut } from "../api/types";
import { latestOnly } from "./latest";
import { layout, setLayout } from "./layout";
import { revision } from "./library";
import { createPreference } from "./preferences";
import { clearSelection } from "./selection";

const [stringOuts, setStringOuts] = createSignal<StringOut[]>([]);
export { stringOuts };

/** The entry and the frame at which the playhead last stood still. */
export const [restingEntry, setRestingEntry] = createSignal<{ id: number; frame: number }>();

const [target, setTarget] = createPreference("string-out", { id: 0 });

/** The one that was last opened or added to, which is where V adds. */
export const targetStringOut = (): StringOut | undefined =>
  stringOuts().find((it) => it.id === target().id);
export const aimAt = (id: number): void => void (id !== target().id && setTarget({ id }));

export const openedStringOut = (): StringOut | undefined =>
  stringOuts().find((it) => it.id === layout.stringOut);

/** It covers the list, so no clip stays selected for keys to change unseen. */
export function openStringOut(id: number): void {
  if (id === layout.stringOut) return;
  batch(() => {
    clearSelection();
    setRestingEntry(undefined);
    setLayout("stringOut", id);
    aimAt(id);
  });
}

export const closeStringOut = (): void => setLayout("stringOut", null);

export const reloadStringOuts = latestOnly<void>(
  async () => void setStringOuts(await get<StringOut[]>("string-outs")),
);

export const followStringOuts = (): void =>
  createEffect(on(revision, () => void reloadStringOuts()));
