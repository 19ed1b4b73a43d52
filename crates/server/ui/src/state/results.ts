import { batch, createEffect, createSignal, on } from "solid-js";
import { get, reasonOf, send } from "../api/client";
import type { ClipInfo, ClipPage, FolderInfo } from "../api/types";
import { quote } from "../text/query";
import { latestOnly } from "./latest";
import { revision, sources } from "./library";

const PAGE_SIZE = 100;
const MOST_PAGES = 12;

interface Search {
  q: string;
  sort: string;
}

interface Results {
  search: Search;
  total: number;
  /** Only those near the screen, so that memory does not grow with the library. */
  pages: Map<number, { revision: number; clips: ClipInfo[] }>;
}

/** Two drives can have had one path, so a folder goes with the number of its source. */
export interface Folder extends FolderInfo {
  sourceId: number;
}

export const [typed, setTyped] = createSignal("");
export const [folder, setFolder] = createSignal<Folder>();
export const [sort, setSort] = createSignal("path");
export const [queryError, setQueryError] = createSignal<string>();
/** The first and last places on screen. */
export const [visible, setVisible] = createSignal<[number, number]>([0, 0]);
export const [results, setResults] = createSignal<Results>();

export const filterFor = ({ source, sourceId, path }: Folder): string =>
  `source:${sourceId}` + (source ? "" : ` in:${quote(path)}`);

/** The folder goes first, where a quotation mark left open cannot swallow it. */
export const query = (): string => (folder() ? `${filterFor(folder()!)} ` : "") + typed();
/** The query that found what is on screen, and so says which copies are meant. */
export const queryInForce = (): string => results()?.search.q ?? "";
export const total = (): number => results()?.total ?? 0;

export function clipAt(index: number): ClipInfo | undefined {
  return results()?.pages.get(Math.floor(index / PAGE_SIZE))?.clips[index % PAGE_SIZE];
}

export async function fetchClipAt(index: number): Promise<ClipInfo | undefined> {
  return (await get<ClipPage>("clips", { ...results()?.search, offset: index, limit: 1 })).clips[0];
}

export function fetchIds(offset: number, limit: number): Promise<number[]> {
  return get("clip-ids", { ...results()?.search, offset, limit });
}

/** Where a clip is, if its page is loaded and current. */
export function indexOf(id: number | null): number | undefined {
  for (const [page, loaded] of results()?.pages ?? []) {
    const at = loaded.clips.findIndex((clip) => clip.id === id);
    if (at >= 0 && loaded.revision === revision()) return page * PAGE_SIZE + at;
  }
  return undefined;
}

async function load([search, revision, [first, last]]: [
  Search,
  number,
  [number, number],
]): Promise<void> {
  const old = results();
  const kept = old?.search.q === search.q && old.search.sort === search.sort ? old : undefined;
  const [from, to] = (kept ? [first, last] : [0, last - first]).map((at) =>
    Math.floor(at / PAGE_SIZE),
  ) as [number, number];
  const pages = new Map(kept?.pages);
  const due = Array.from({ length: to - from + 1 }, (_, at) => from + at).filter(
    (page) => pages.get(page)?.revision !== revision,
  );
  try {
    const fetchPage = async (page: number): Promise<number> => {
      const { total, clips } = await get<ClipPage>("clips", {
        ...search,
        offset: page * PAGE_SIZE,
        limit: PAGE_SIZE,
      });
      pages.set(page, { revision, clips });
      return total;
    };
    const [total] = await Promise.all(due.map(fetchPage));
    for (const page of pages.keys())
      if (Math.abs(page - from) > MOST_PAGES / 2 && !due.includes(page)) pages.delete(page);
    batch(() => {
      setQueryError(undefined);
      if (total !== undefined) setResults({ search: kept?.search ?? search, total, pages });
    });
  } catch (error) {
    // A network failure is shown as the server having stopped.
    if (!(error instanceof TypeError)) setQueryError(reasonOf(error));
  }
}

const wantsThumbnail = (clip?: ClipInfo): clip is ClipInfo =>
  clip?.status === "online" &&
  clip.codec !== null &&
  (clip.thumbnail_is_old || (!clip.thumbnail && !clip.no_picture));

/** The open folder, as it is after its drive has moved or a folder above has taken its source in. */
function followed(open: Folder, before: FolderInfo[], now: FolderInfo[]): Folder | undefined {
  const [old, same] = [before, now].map((all) => all.find((it) => it.source?.id === open.sourceId));
  if (!old) return open;
  if (same && open.source) return { ...same, sourceId: open.sourceId };
  if (same) return { ...open, path: same.path + open.path.slice(old.path.length) };
  const outer = now.findLast((it) => it.online && open.path.startsWith(it.path));
  return outer && { ...open, source: null, online: null, sourceId: outer.source!.id };
}

export function keepResultsFresh(): void {
  createEffect(
    on(sources, (now = [], before = []) => setFolder((it) => it && followed(it, before, now))),
  );
  const refresh = latestOnly(load);
  createEffect(() => refresh([{ q: query(), sort: sort() }, revision(), visible()]));

  let asked = "";
  const want = latestOnly<number[]>(
    async (ids) => void (await send("PUT", "wanted-thumbnails", ids)),
  );
  createEffect(() => {
    const [first, last] = visible();
    const clips = Array.from({ length: Math.min(last - first + 1, 500) }, (_, at) =>
      clipAt(first + at),
    );
    const wanted = clips.filter(wantsThumbnail);
    // The same clips are asked for again if their LUT has changed again.
    const asking = wanted.map((clip) => `${clip.id} ${clip.look}`).join();
    if (asking !== asked) want(wanted.map((clip) => clip.id!));
    asked = asking;
  });
}
