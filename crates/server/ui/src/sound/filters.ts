/** The searches that sort sound from pictures, and pairs by how sure they are. */

import { createEffect, createSignal } from "solid-js";
import { get } from "../api/client";
import type { ClipPage } from "../api/types";
import { latestOnly } from "../state/latest";
import { revision } from "../state/library";
import { searchFor } from "../state/navigation";
import { folder, queryIn, typed } from "../state/search";
import { termsOf } from "../text/query";

export const [SOUND_FILES, PICTURES] = ["is:sound-only", "has:video"];

/** In the order in which they are offered. */
export const FILTERS = {
  Pictures: PICTURES,
  Synced: `${PICTURES} is:synced`,
  Doubtful: "synced:doubtful",
  Unchecked: "synced:unchecked -synced:hand",
  "Not synced": `${PICTURES} -is:synced`,
  "Sound files": SOUND_FILES,
};
export type FilterName = keyof typeof FILTERS;
export const FILTER_NAMES = Object.keys(FILTERS) as FilterName[];

const OWN_TERMS = new Set(Object.values(FILTERS).flatMap(termsOf));
const typedTerms = (areOwn: boolean): string =>
  termsOf(typed())
    .filter((term) => OWN_TERMS.has(term) === areOwn)
    .join(" ");

export const isChosen = (name: FilterName): boolean => typedTerms(true) === FILTERS[name];

/** In place of any other of these, and beside the rest of the search. Choosing it again takes it away. */
export function choose(name: FilterName): void {
  searchFor(`${isChosen(name) ? "" : FILTERS[name]} ${typedTerms(false)}`.trim());
}

export const countOf = async (q: string): Promise<number> =>
  (await get<ClipPage>("clips", { q, limit: 0 })).total;

/** Whether the library has any sound file. Without one, nothing about syncing is counted or offered. */
export const [hasSoundFiles, setHasSoundFiles] = createSignal(false);
/** How many clips each filter would find. */
export const [counts, setCounts] = createSignal<Partial<Record<FilterName, number>>>({});

export function followSoundCounts(): void {
  const look = latestOnly<number>(
    async () => void setHasSoundFiles((await countOf(SOUND_FILES)) > 0),
  );
  // One at a time, so that the list and the pictures do not wait for a connection.
  const recount = latestOnly<[q: string, revision: number]>(async ([q]) => {
    const found: ReturnType<typeof counts> = {};
    for (const name of FILTER_NAMES) found[name] = await countOf(`${FILTERS[name]} ${q}`);
    setCounts(found);
  });
  createEffect(() => look(revision()));
  createEffect(
    () => hasSoundFiles() && recount([queryIn(folder(), typedTerms(false)), revision()]),
  );
}
