/** The moments that are on screen. `momentRefresh.ts` keeps them current. */

import { createSignal } from "solid-js";
import type { ClipInfo, FoundMoment } from "../api/types";
import { layout } from "./layout";
import { PAGE_SIZE, pageOf, results } from "./results";
import {
  example,
  isSameMomentSearch,
  momentKind,
  type MomentSearch,
  wantedMoments,
} from "./search";

export interface Hit extends FoundMoment {
  /** The same in every search that finds it. */
  key: string;
  clip: ClipInfo;
}

export interface MomentResults {
  search: MomentSearch;
  /** Of the library. */
  revision: number;
  total: number;
  /** What was not searched, and why. */
  notice: string | null;
  /** Those near the screen, and those with a chosen moment. */
  pages: Map<number, Hit[]>;
  /** Whether the search would now find others. They keep their places while any is chosen. */
  isOutdated: boolean;
}

export const [momentResults, setMomentResults] = createSignal<MomentResults>();
/** Why the search for moments could not be made. */
export const [momentError, setMomentError] = createSignal<string>();

export const keyOf = ({ id, kind, frame }: FoundMoment): string => `${id}-${kind}-${frame}`;
export const clipIdOf = (key: string): number => Number.parseInt(key);
export const frameOf = (key: string): number => Number(key.split("-")[2]) || 0;
export const momentTotal = (): number => momentResults()?.total ?? 0;

export const hitAt = (place: number): Hit | undefined =>
  momentResults()?.pages.get(pageOf(place))?.[place % PAGE_SIZE];

/** Whether what is on screen is still that of an earlier search. */
export const isSeeking = (): boolean =>
  !isSameMomentSearch(momentResults()?.search, wantedMoments());

/** A choice that has left none must stay in sight, so that it can be taken back. */
export const areMomentsShown = (): boolean =>
  example() !== undefined ||
  (momentResults() !== undefined && (momentTotal() > 0 || momentKind() !== undefined));

/** Whether the moments have the whole pane. */
export const areClipsCovered = (): boolean =>
  areMomentsShown() &&
  (example() !== undefined || (layout.allMoments && momentTotal() > 0) || results()?.total === 0);
