/** The list that the user has asked for. `navigation.ts` changes it. */

import { createSignal } from "solid-js";
import type { AnalysisKind, FolderInfo } from "../api/types";
import { endsInsideWord, quote, seeksMoments } from "../text/query";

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

/** As the API takes it. */
export type MomentSearch = {
  q: string;
  typing?: boolean;
  in?: AnalysisKind;
  like?: number;
  frame?: number;
};

/** A frame of a clip, for "more like this". */
export interface Example {
  id: number;
  frame: number;
}

export const USUAL_SORT = "path";

export const newHold = (): string => crypto.randomUUID();

export const [typed, setTyped] = createSignal("");
export const [folder, setFolder] = createSignal<Folder>();
export const [sort, setSort] = createSignal(USUAL_SORT);
export const [hold, setHold] = createSignal(newHold());
/** While there is one, moments are found by it, and what is typed only chooses their clips. */
export const [example, setExample] = createSignal<Example>();
/** The only kind of moment that is wanted. */
export const [momentKind, setMomentKind] = createSignal<AnalysisKind>();

export const filterFor = ({ source, sourceId, path }: Folder): string =>
  `source:${sourceId}` + (source ? "" : ` in:${quote(path)}`);

/** The folder goes first, where a quotation mark left open cannot swallow it. */
export const queryIn = (open: Folder | undefined, text: string): string =>
  (open ? `${filterFor(open)} ` : "") + text;

export const query = (): string => queryIn(folder(), typed());

export const wantedSearch = (): Search => ({ q: query(), sort: sort(), hold: hold() });

export function wantedMoments(): MomentSearch | undefined {
  const [q, like, kind] = [query(), example(), momentKind()];
  if (like) return { q, like: like.id, frame: like.frame };
  if (!seeksMoments(typed())) return undefined;
  // By the text and not by the focus, or Enter would change what has been found.
  return { q, typing: endsInsideWord(typed()), ...(kind && { in: kind }) };
}

/** The open folder alone, for an address whose search is refused. */
export const plainSearch = (): Search => ({
  q: folder() ? filterFor(folder()!) : "",
  sort: USUAL_SORT,
  hold: hold(),
});

export const isSameSearch = (a: Search, b: Search): boolean =>
  a.q === b.q && a.sort === b.sort && a.hold === b.hold;

export const isSameMomentSearch = (a?: MomentSearch, b?: MomentSearch): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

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
