/** The list that is on screen. `refresh.ts` keeps it current. */

import { createSignal } from "solid-js";
import type { ClipInfo, ClipPage } from "../api/types";
import type { Span } from "./scroll";
import type { Search } from "./search";

export const PAGE_SIZE = 100;
/** On each side of the screen. */
export const PAGES_KEPT = 6;

export interface Results extends Pick<ClipPage, "total" | "totals" | "total_lapsed"> {
  search: Search;
  /** Of the library. Pages of an earlier one are dropped, as their clips may have moved. */
  revision: number;
  /** Only those near the screen, so that memory does not grow with the library. */
  pages: Map<number, ClipPage>;
}

export const [results, setResults] = createSignal<Results>();
export const [queryError, setQueryError] = createSignal<string>();

/** The query that found what is on screen, and so says which copies are meant. */
export const queryInForce = (): string => results()?.search.q ?? "";
export const total = (): number => results()?.total ?? 0;
export const pageOf = (index: number): number => Math.floor(index / PAGE_SIZE);
export const pagesOf = ([first, last]: Span): number[] =>
  Array.from({ length: pageOf(last) - pageOf(first) + 1 }, (_, at) => pageOf(first) + at);

export function clipAt(index: number): ClipInfo | undefined {
  return results()?.pages.get(pageOf(index))?.clips[index % PAGE_SIZE];
}

/** Where a clip is, if its page is loaded. */
export function indexOf(id: number | undefined): number | undefined {
  for (const [page, { clips }] of results()?.pages ?? []) {
    const at = clips.findIndex((clip) => clip.id === id);
    if (at >= 0) return page * PAGE_SIZE + at;
  }
  return undefined;
}

/** Whether the clip there no longer matches, and stays only because it was logged. */
export function hasLapsed(index: number): boolean {
  return (
    results()
      ?.pages.get(pageOf(index))
      ?.lapsed.includes(clipAt(index)?.id ?? 0) ?? false
  );
}
