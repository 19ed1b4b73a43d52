/** The list that the user has asked for. `navigation.ts` changes it. */

import { createSignal } from "solid-js";
import type { FolderInfo } from "../api/types";
import { quote } from "../text/query";

/** Two drives can have had one path, so a folder goes with the number of its source. */
export interface Folder extends FolderInfo {
  sourceId: number;
}

/** As the API takes it. */
export type Search = {
  q: string;
  sort: string;
  /** The server keeps the clips that are logged under this name in the list, and in their places. */
  hold: string;
};

export const USUAL_SORT = "path";

export const newHold = (): string => crypto.randomUUID();

export const [typed, setTyped] = createSignal("");
export const [folder, setFolder] = createSignal<Folder>();
export const [sort, setSort] = createSignal(USUAL_SORT);
export const [hold, setHold] = createSignal(newHold());

export const filterFor = ({ source, sourceId, path }: Folder): string =>
  `source:${sourceId}` + (source ? "" : ` in:${quote(path)}`);

/** The folder goes first, where a quotation mark left open cannot swallow it. */
export const query = (): string => (folder() ? `${filterFor(folder()!)} ` : "") + typed();

export const wantedSearch = (): Search => ({ q: query(), sort: sort(), hold: hold() });

/** The open folder alone, for an address whose search is refused. */
export const plainSearch = (): Search => ({
  q: folder() ? filterFor(folder()!) : "",
  sort: USUAL_SORT,
  hold: hold(),
});

export const isSameSearch = (a: Search, b: Search): boolean =>
  a.q === b.q && a.sort === b.sort && a.hold === b.hold;

/** The open folder, as it is after its drive has moved or a folder above has taken its source in. */
export function followed(
  open: Folder,
  before: FolderInfo[],
  now: FolderInfo[],
): Folder | undefined {
  const [old, same] = [before, now].map((all) => all.find((it) => it.source?.id === open.sourceId));
  if (!old) return open;
  if (same && open.source) return { ...same, sourceId: open.sourceId };
  if (same) return { ...open, path: same.path + open.path.slice(old.path.length) };
  const outer = now.findLast((it) => it.online && open.path.startsWith(it.path));
  return outer && { ...open, source: null, online: null, sourceId: outer.source!.id };
}
