/** Choosing moments by keys and clicks, as `selecting.ts` does clips. */

import { batch } from "solid-js";
import { number } from "../text/format";
import { setLayout } from "./layout";
import { placesOn } from "./momentPlaces";
import { isLoaded, refreshMoments } from "./momentRefresh";
import { type Hit, hitAt, isSeeking, momentResults, momentTotal } from "./moments";
import { revealCursor, type Span, topMoment } from "./scroll";
import { clearSelection, focusedMoment, momentChoice, selectMoments } from "./selection";
import { say } from "./toasts";
import { waitFor } from "./turns";

/** Each page of them is a search. */
const MOST_CHOSEN = 1000;
const MOST_TRIES = 3;

type Places = Iterable<[key: string, place: number]>;

/** The list may be replaced while its pages come, so a place is worked out anew each time. */
type Place = () => number;

function whenLoaded(spanOf: () => Span, act: (span: Span) => void): void {
  const within = (place: number): number => Math.max(0, Math.min(place, momentTotal() - 1));
  const span = () => spanOf().map(within) as Span;
  if (!isSeeking() && isLoaded(span())) return act(span());
  const load = async (): Promise<void> => {
    if (isSeeking()) await refreshMoments();
    for (let tries = 0; momentTotal() > 0; tries++) {
      if (isLoaded(span())) return act(span());
      if (tries === MOST_TRIES)
        throw new Error("the moments could not be read there. Search again");
      await refreshMoments(span());
    }
  };
  waitFor(load());
}

const placesIn = ([first, last]: Span): Places =>
  Array.from({ length: last - first + 1 }, (_, at) => [hitAt(first + at)!.key, first + at]);

function chooseOnly(place: number): void {
  const { key } = hitAt(place)!;
  selectMoments({ places: new Map([[key, place]]), cursor: key, anchor: key });
}

function placeOf(end: "cursor" | "anchor", choice = momentChoice()): number {
  return choice?.places.get(choice[end]) ?? topMoment();
}

function extendTo(wanted: Place, keepsOthers = false): void {
  const to = (from = placeOf("anchor")): number =>
    Math.max(from - MOST_CHOSEN + 1, Math.min(wanted(), from + MOST_CHOSEN - 1));
  whenLoaded(
    () => [placeOf("anchor"), to()].toSorted((a, b) => a - b) as Span,
    (span) => {
      const ends = to() > placeOf("anchor") ? span : span.toReversed();
      const [anchor, cursor] = ends.map((place) => hitAt(place)!.key) as [string, string];
      if (to() !== wanted() && hitAt(to()))
        say(`At most ${number(MOST_CHOSEN)} are chosen at once.`);
      const kept = keepsOthers && focusedMoment() ? momentChoice()!.places : [];
      selectMoments({ places: new Map([...kept, ...placesIn(span)]), cursor, anchor });
      revealCursor();
    },
  );
}

function moveTo(place: Place, extend: boolean): void {
  if (extend && focusedMoment()) return extendTo(place);
  whenLoaded(
    () => [place(), place()],
    ([found]) => {
      chooseOnly(found);
      revealCursor();
    },
  );
}

export const moveToMoment = (place: number, extend = false): void => moveTo(() => place, extend);
export const moveToLastMoment = (extend: boolean): void => moveTo(() => momentTotal() - 1, extend);

/** With none chosen, it only takes up the first on screen. */
export function moveByMoments(places: number, extend = false): void {
  if (!momentChoice()) return moveToMoment(topMoment());
  // If the cursor's moment is no longer found, the next one has taken its place.
  const step = (): number => (places > 0 && !focusedMoment() ? places - 1 : places);
  moveTo(() => placeOf("cursor") + step(), extend);
}

export function clickMoment(place: number, { ctrlKey, metaKey, shiftKey }: MouseEvent): void {
  const [{ key }, choice] = [hitAt(place)!, momentChoice()];
  if (shiftKey && choice)
    return extendTo(() => placesOn(momentResults()?.pages).get(key) ?? place, ctrlKey || metaKey);
  const places = new Map(ctrlKey || metaKey ? choice?.places : []);
  if (!places.delete(key)) places.set(key, place);
  const cursor = places.has(key) ? key : [...places.keys()].at(-1);
  if (cursor) selectMoments({ places, cursor, anchor: cursor });
  else clearSelection();
}

export function chooseAllMoments(then?: () => void): void {
  whenLoaded(
    () => [0, MOST_CHOSEN - 1],
    (span) => {
      const [places, first] = [new Map(placesIn(span)), hitAt(0)!.key];
      const cursor = [focusedMoment()?.hit.key].find((it) => it && places.has(it)) ?? first;
      selectMoments({ places, cursor, anchor: cursor });
      if (span[1] + 1 < momentTotal()) say(`The first ${number(span[1] + 1)} moments are chosen.`);
      then?.();
    },
  );
}

/** In the order of the list. */
export function chosenHits(): Hit[] {
  const chosen = [...(momentChoice()?.places ?? [])].toSorted((a, b) => a[1] - b[1]);
  return chosen.flatMap(([key, place]) => (hitAt(place)?.key === key ? hitAt(place)! : []));
}

/** As with clips, no other stays chosen behind the viewer. */
export function openMoment(place = focusedMoment()?.place): void {
  if (place === undefined) return;
  batch(() => {
    chooseOnly(place);
    setLayout("viewer", true);
  });
  revealCursor();
}
