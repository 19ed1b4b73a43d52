/** Keeps the list and the selection true to the library, and changes them together. */

import { batch, createEffect, createMemo, on } from "solid-js";
import { get, reasonOf, send, Unreachable } from "../api/client";
import type { ClipInfo, ClipPage, Selection } from "../api/types";
import { latestOnly } from "./latest";
import { setLayout } from "./layout";
import { revision, sources } from "./library";
import {
  indexOf,
  PAGE_SIZE,
  pageOf,
  PAGES_KEPT,
  results,
  setQueryError,
  setResults,
} from "./results";
import { spot, visible } from "./scroll";
import {
  followed,
  isSameSearch,
  plainSearch,
  type Search,
  setFolder,
  wantedSearch,
} from "./search";
import {
  clearSelection,
  cursor,
  momentChoice,
  select,
  selected,
  setMomentClip,
  setSurvey,
  type Survey,
  survey,
} from "./selection";
import { waitFor } from "./turns";

const MOST_TRIES = 3;

/** A place that a key is about to move to. */
let destination: number | undefined;

/** The cursor goes first, so that its place comes back. */
async function fetchSurvey(search: Search): Promise<Survey> {
  const of = selected();
  const response = await send("POST", "selection", [...new Set([cursor(), ...of])], search);
  return { ...((await response.json()) as Selection), of };
}

function applySurvey(found: Survey): void {
  const isCurrent = found.of === selected();
  if (found.gone.length > 0) {
    const left = new Set(selected());
    found.gone.forEach((id) => left.delete(id));
    if (!left.has(cursor()!)) setLayout("viewer", false);
    select(left, left.has(cursor()!) ? cursor() : (found.first ?? undefined));
  }
  setSurvey(isCurrent ? { ...found, of: selected() } : found);
}

/** The clips of chosen moments need not be in the list, so they are looked for in all the library. */
async function loadClipsOfMoments({ q, sort, hold }: Search): Promise<void> {
  const found = await fetchSurvey({ q: "", sort, hold });
  if (found.of !== selected()) return;
  if (found.gone.length > 0) return clearSelection();
  const clip = await get<ClipInfo>(`clips/${found.first}`, { q });
  if (found.of !== selected()) return;
  batch(() => {
    setSurvey(found);
    setMomentClip(clip);
  });
}

async function load(search: Search, tries = MOST_TRIES): Promise<void> {
  const [old, wantedRevision, asked] = [results(), revision(), wantedSearch()];
  const isSameList = old !== undefined && isSameSearch(old.search, search);
  const isCurrent = isSameList && old.revision === wantedRevision;
  // One clip that is on a current page says all that there is to say.
  const isKnown =
    isCurrent &&
    indexOf(cursor()) !== undefined &&
    (selected().size === 1 || survey() !== undefined);
  const needsSurvey = selected().size > 0 && !isKnown && !momentChoice();
  const found = needsSurvey ? await fetchSurvey(search) : undefined;

  const [first, last] = visible();
  const from = pageOf(isSameList ? first : spot().top);
  const to = pageOf(isSameList ? last : spot().top + last - first);
  const places = [destination, found ? found.first_place : indexOf(cursor())];
  const needed = new Set([
    ...Array.from({ length: to - from + 1 }, (_, at) => from + at),
    ...places.filter((it) => it !== undefined).map(pageOf),
  ]);
  const isKept = (page: number) => needed.has(page) || Math.abs(page - from) <= PAGES_KEPT;
  const pages = new Map(isCurrent ? [...old.pages].filter(([page]) => isKept(page)) : []);
  const fetchPage = async (page: number): Promise<ClipPage> => {
    const part = { offset: page * PAGE_SIZE, limit: PAGE_SIZE };
    return pages.set(page, await get<ClipPage>("clips", { ...search, ...part })).get(page)!;
  };
  const [fetched] = await Promise.all([...needed].filter((it) => !pages.has(it)).map(fetchPage));

  // A scan has moved the cursor's clip between the two answers, and the view would jump.
  const hasCursor = (page: ClipPage) => page.clips.some((clip) => clip.id === found?.first);
  if (fetched && found?.first && tries > 1 && ![...pages.values()].some(hasCursor))
    return load(search, tries - 1);

  batch(() => {
    if (fetched) {
      const { total, totals, total_lapsed } = fetched;
      const list = { search: isSameList ? old.search : search, revision: wantedRevision };
      setResults({ ...list, total, totals, total_lapsed, pages });
    }
    // Back may have brought another list and its selection meanwhile.
    if (found && isSameSearch(asked, wantedSearch()) && !momentChoice()) applySurvey(found);
  });
  if (momentChoice()) await loadClipsOfMoments(search);
}

const loadLatest = latestOnly<void>(async () => {
  try {
    await load(wantedSearch());
    setQueryError(undefined);
  } catch (error) {
    // That is shown as the server having stopped.
    if (error instanceof Unreachable) return;
    setQueryError(reasonOf(error));
    // The last list that made sense stays on screen, where it can still be logged.
    await load(results()?.search ?? plainSearch());
  }
});

/** Ends when what is on screen is as the library was at the call, and the clip at `index` is loaded. */
export async function refresh(index?: number): Promise<void> {
  destination = index ?? destination;
  await loadLatest();
  if (destination === index) destination = undefined;
}

export function keepFresh(): void {
  createEffect(
    on(sources, (now = [], before = []) => setFolder((it) => it && followed(it, before, now))),
  );
  // A key that follows a new search or order is meant for that list.
  const search = createMemo(wantedSearch, wantedSearch(), { equals: isSameSearch });
  createEffect(on(search, () => waitFor(refresh())));
  createEffect(on([revision, visible, selected], () => void refresh(), { defer: true }));
}
