/** Fetches the moments, apart from the clips, which must never wait for them. */

import { batch, createEffect, createMemo, on } from "solid-js";
import { address, reasonOf, Refusal, request } from "../api/client";
import type { FoundMoments } from "../api/types";
import { latestOnly, sleep } from "./latest";
import { layout } from "./layout";
import { revision } from "./library";
import {
  areClipsCovered,
  type Hit,
  hitAt,
  isSeeking,
  keyOf,
  type MomentResults,
  momentResults,
  setMomentError,
  setMomentResults,
} from "./moments";
import { PAGE_SIZE, pageOf, PAGES_KEPT, pagesOf } from "./results";
import { type Span, topMoment, visibleMoments } from "./scroll";
import { isSameMomentSearch, type MomentSearch, wantedMoments } from "./search";
import { clearSelection, focusedMoment, momentChoice, selected, selectMoments } from "./selection";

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

async function fetchPage(search: MomentSearch, page: number, signal: AbortSignal) {
  const url = address("moments", { ...search, offset: page * PAGE_SIZE, limit: PAGE_SIZE });
  const { moments, clips, ...rest } = (await (
    await request(url, { signal })
  ).json()) as FoundMoments;
  const byId = new Map(clips.map((clip) => [clip.id, clip]));
  return {
    ...rest,
    hits: moments.map((it) => ({ ...it, key: keyOf(it), clip: byId.get(it.id)! })),
  };
}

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

/** Finds the chosen moments in a new list, and lets go of those that it lacks. */
function followChoice({ pages }: MomentResults): void {
  const choice = momentChoice();
  if (!choice) return;
  const places = new Map<string, number>();
  for (const [page, hits] of pages)
    for (const [at, { key }] of hits.entries())
      if (choice.places.has(key)) places.set(key, page * PAGE_SIZE + at);
  // The viewer stays on its clip, though its moment is no longer found.
  if (!places.has(choice.cursor) && layout.viewer) return;
  const kept = (key: string) => (places.has(key) ? key : undefined);
  const cursor = kept(choice.cursor) ?? places.keys().next().value;
  if (cursor) selectMoments({ places, cursor, anchor: kept(choice.anchor) ?? cursor });
  else clearSelection();
}

async function load(search: MomentSearch, signal: AbortSignal): Promise<void> {
  const [old, wantedRevision] = [momentResults(), revision()];
  const isSameList = old !== undefined && isSameMomentSearch(old.search, search);
  const isCurrent = isSameList && old.revision === wantedRevision;
  const chosenPages = () => new Set([...(momentChoice()?.places.values() ?? [])].map(pageOf));
  const needed = new Set([...neededPages(isSameList), ...(isSameList ? [] : chosenPages())]);

  const fetched = new Map<number, Hit[]>();
  let head: Pick<FoundMoments, "total" | "notice"> | undefined;
  // One at a time, to leave the browser's other connections to the clips.
  for (const page of needed) {
    if (isCurrent && (old.pages.has(page) || page * PAGE_SIZE >= old.total)) continue;
    const { hits, ...rest } = await fetchPage(search, page, signal);
    fetched.set(page, hits);
    head = rest;
  }
  signal.throwIfAborted();
  if (!head) return;

  const isHeld = isSameList && momentChoice() !== undefined;
  const wanted = new Set([...needed, ...chosenPages()]);
  const isKept = ([page]: [number, Hit[]]) =>
    wanted.has(page) || Math.abs(page - pageOf(topMoment())) <= PAGES_KEPT;
  const pages = new Map(isCurrent || isHeld ? [...old!.pages].filter(isKept) : []);
  let isOutdated = (isCurrent || isHeld) && (old!.isOutdated || old!.total !== head.total);
  for (const [page, hits] of fetched) {
    const held = isHeld ? pages.get(page) : undefined;
    isOutdated ||= held?.some((it, at) => it.key !== hits[at]?.key) ?? false;
    pages.set(page, held ? updated(held, hits) : hits);
  }
  const total = isHeld ? old.total : head.total;
  batch(() => {
    const list = { search, revision: wantedRevision, total, notice: head.notice };
    const results = setMomentResults({ ...list, pages, isOutdated });
    setMomentError(undefined);
    if (!isHeld) followChoice(results);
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

  // No clip stays selected out of sight, for keys to change unseen.
  createEffect(() => {
    const isUnseen = momentChoice() ? !isSeeking() && !focusedMoment() : areClipsCovered();
    if (isUnseen && !layout.viewer && selected().size > 0) clearSelection();
  });
  // With none chosen, they are free to move again.
  createEffect(() => {
    const results = momentResults();
    if (momentChoice() || !results?.isOutdated || results.revision === NO_REVISION) return;
    seekAgain();
  });
}
