/** Fetches the moments, apart from the clips, which must never wait for them. */

import { batch, createEffect, createMemo, on } from "solid-js";
import { reasonOf, Refusal } from "../api/client";
import { latestOnly, sleep } from "./latest";
import { layout } from "./layout";
import { revision } from "./library";
import { followChoice, placesOn, placesToKeep } from "./momentPlaces";
import { Reader } from "./momentReader";
import {
  areClipsCovered,
  type Hit,
  hitAt,
  isSeeking,
  type MomentResults,
  momentResults,
  setMomentError,
  setMomentResults,
} from "./moments";
import { PAGE_SIZE, pageOf, PAGES_KEPT, pagesOf } from "./results";
import { type Span, topMoment, visibleMoments } from "./scroll";
import { isSameMomentSearch, type MomentSearch, wantedMoments } from "./search";
import { clearSelection, focusedMoment, momentChoice, selected } from "./selection";
import { isBusy } from "./turns";

/** A description costs a run of a model, so it waits for a pause in the typing. */
const TYPING_REST_MS = 180;
/** An analysis changes the library all the time. */
const CHANGES_REST_MS = 1500;

/** That of moments which must be fetched again. */
const NO_REVISION = -1;

/** Places that keys are about to move to, or to choose. */
const destinations = new Set<Span>();
let asking = new AbortController();
let typingTimer: number | undefined;

function neededPages(isSameList: boolean): Set<number> {
  const [first, last] = visibleMoments();
  const onScreen: Span = isSameList ? [first, last] : [topMoment(), topMoment() + last - first];
  return new Set([onScreen, ...destinations].flatMap(pagesOf));
}

/** Each in its old place, with its words and its clip as they are now. */
function updated(held: Hit[], now: Hit[]): Hit[] {
  const byKey = new Map(now.map((it) => [it.key, it]));
  const clips = new Map(now.map((it) => [it.id, it.clip]));
  return held.map((it) => byKey.get(it.key) ?? { ...it, clip: clips.get(it.id) ?? it.clip });
}

type Pages = Map<number, Hit[]>;

const hasMoved = (old: MomentResults, { head, pages }: Reader): boolean =>
  old.isOutdated ||
  old.total !== head!.total ||
  [...pages].some(([page, hits]) =>
    old.pages.get(page)?.some((it, at) => it.key !== hits[at]?.key),
  );

/** The old pages that are still of use, brought up to date, and those that are new. */
function merged(old: Pages, fetched: Pages, needed: number[]): Pages {
  const wanted = new Set([...needed, ...[...(momentChoice()?.places.values() ?? [])].map(pageOf)]);
  const isKept = ([page]: [number, Hit[]]) =>
    wanted.has(page) || Math.abs(page - pageOf(topMoment())) <= PAGES_KEPT;
  const pages = new Map([...old].filter(isKept));
  for (const [page, hits] of fetched) pages.set(page, updated(old.get(page) ?? hits, hits));
  return pages;
}

async function load(search: MomentSearch, signal: AbortSignal): Promise<void> {
  const [last, wantedRevision] = [momentResults(), revision()];
  const old = isSameMomentSearch(last?.search, search) ? last : undefined;
  const isCurrent = old?.revision === wantedRevision;
  const needed = [...neededPages(old !== undefined)];
  const listed = needed.filter((page) => !old || page * PAGE_SIZE < old.total);
  const lacking = listed.filter((page) => !old?.pages.has(page));
  if (isCurrent && lacking.length === 0) return;

  const reader = new Reader(search, signal);
  await reader.read(isCurrent ? lacking : listed.length > 0 ? listed : [0]);
  const list = () => ({ ...reader.head!, search, revision: wantedRevision });
  const isOutdated = old !== undefined && hasMoved(old, reader);
  // A page of a list that has moved would not join on to the old ones.
  if (old && (isCurrent || momentChoice()) && !(isOutdated && lacking.length > 0)) {
    const pages = merged(old.pages, reader.pages, needed);
    return batch(() => {
      setMomentResults({ ...list(), total: old.total, pages, isOutdated });
      setMomentError(undefined);
    });
  }

  const before = placesOn(old?.pages);
  await reader.read(needed);
  if (momentChoice())
    await reader.find(placesToKeep(before), old ? old.total - reader.head!.total : 0);
  batch(() => {
    setMomentResults({ ...list(), pages: reader.pages, isOutdated: false });
    setMomentError(undefined);
    followChoice(before, placesOn(reader.pages));
  });
}

function fail(search: MomentSearch, error: unknown): void {
  const old = momentResults();
  setMomentError(reasonOf(error));
  if (isSameMomentSearch(old?.search, search)) return;
  // While a filter is half typed, the last moments that made sense stay, as the clips do.
  const kept = error instanceof Refusal && error.status === 400 ? old : undefined;
  const none = { total: 0, notice: null, pages: new Map() };
  setMomentResults({ ...(kept ?? none), search, revision: NO_REVISION, isOutdated: false });
}

const loadLatest = latestOnly<void>(async () => {
  const [search, { signal }] = [wantedMoments(), (asking = new AbortController())];
  if (!search || typingTimer !== undefined) return;
  try {
    await load(search, signal);
  } catch (error) {
    if (!signal.aborted) batch(() => fail(search, error));
  }
});

function stopWaiting(): void {
  clearTimeout(typingTimer);
  typingTimer = undefined;
}

/** Ends when the moments are those of the search as it is now, and any given places are loaded. */
export async function refreshMoments(places?: Span): Promise<void> {
  stopWaiting();
  if (places) destinations.add(places);
  await loadLatest();
  if (places) destinations.delete(places);
}

/** For when the answer may be another, though the library is the same. */
export function seekAgain(): void {
  setMomentResults((it) => it && { ...it, revision: NO_REVISION });
  void loadLatest();
}

export const isLoaded = ([first, last]: Span): boolean =>
  pagesOf([first, last]).every((page) => hitAt(Math.min(last, (page + 1) * PAGE_SIZE - 1)));

function startAfresh(search: MomentSearch | undefined): void {
  asking.abort();
  stopWaiting();
  if (!search)
    return batch(() => {
      setMomentResults(undefined);
      setMomentError(undefined);
      if (momentChoice()) clearSelection();
    });
  if (document.activeElement?.matches(".search input"))
    typingTimer = setTimeout(() => void refreshMoments(), TYPING_REST_MS);
  else void loadLatest();
}

export function keepMomentsFresh(): void {
  const search = createMemo(wantedMoments, undefined, { equals: isSameMomentSearch });
  createEffect(on(search, startAfresh));
  createEffect(on(visibleMoments, () => void loadLatest(), { defer: true }));

  const followChanges = latestOnly<void>(async () => {
    await loadLatest();
    await sleep(CHANGES_REST_MS);
  });
  // Under the viewer they are not seen, and each word that is corrected would cost a search.
  createEffect(on([revision, () => layout.viewer], () => layout.viewer || void followChanges()));

  // No clip stays selected out of sight, for keys to change unseen. A move may still start from it.
  createEffect(() => {
    const isUnseen = momentChoice() ? !isSeeking() && !focusedMoment() : areClipsCovered();
    if (isUnseen && !layout.viewer && !isBusy() && selected().size > 0) clearSelection();
  });
  // With none chosen, they are free to move again.
  createEffect(() => {
    const results = momentResults();
    if (momentChoice() || !results?.isOutdated || results.revision === NO_REVISION) return;
    seekAgain();
  });
}
