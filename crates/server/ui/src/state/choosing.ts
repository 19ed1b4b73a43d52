/** Choosing moments by keys and clicks, as `selecting.ts` does clips. */

import { batch } from "solid-js";
import { number } from "../text/format";
import { setLayout } from "./layout";
import { isLoaded, refreshMoments } from "./momentRefresh";
import { type Hit, hitAt, isSeeking, momentTotal } from "./moments";
import { revealCursor, type Span, topMoment } from "./scroll";
import { clearSelection, focusedMoment, momentChoice, selectMoments } from "./selection";
import { say } from "./toasts";
import { waitFor } from "./turns";

/** Each page of them is a search. */
const MOST_CHOSEN = 1000;

type Places = Iterable<[key: string, place: number]>;

/** The search may still be on its way, so the places are worked out once it has come. */
function whenLoaded(spanOf: () => Span, act: (span: Span) => void): void {
  const within = (place: number): number => Math.max(0, Math.min(place, momentTotal() - 1));
  const span = () => spanOf().map(within) as Span;
  if (!isSeeking() && isLoaded(span())) return act(span());
  const load = async (): Promise<void> => {
    if (isSeeking()) await refreshMoments();
    if (momentTotal() === 0) return;
    if (!isLoaded(span())) await refreshMoments(span());
    if (!isLoaded(span())) throw new Error("the moments could not be read there. Search again");
    act(span());
  };
  waitFor(load());
}

const placesIn = ([first, last]: Span): Places =>
  Array.from({ length: last - first + 1 }, (_, at) => [hitAt(first + at)!.key, first + at]);

function chooseOnly(place: number): void {
  const { key } = hitAt(place)!;
  selectMoments({ places: new Map([[key, place]]), cursor: key, anchor: key });
}

function extendTo(wanted: number, kept: Places = []): void {
  const { places, anchor } = momentChoice()!;
  const from = places.get(anchor)!;
  const to = Math.max(from - MOST_CHOSEN + 1, Math.min(wanted, from + MOST_CHOSEN - 1));
  whenLoaded(
    () => [Math.min(from, to), Math.max(from, to)],
    (span) => {
      const cursor = hitAt(span[Number(to > from)]!)!.key;
      selectMoments({ places: new Map([...kept, ...placesIn(span)]), cursor, anchor });
      revealCursor();
      if (to !== wanted && hitAt(to)) say(`At most ${number(MOST_CHOSEN)} are chosen at once.`);
    },
  );
}

export function moveToMoment(place: number, extend = false): void {
  if (extend && focusedMoment()) return extendTo(place);
  whenLoaded(
    () => [place, place],
    ([found]) => {
      chooseOnly(found);
      revealCursor();
    },
  );
}

/** With none chosen, it only takes up the first on screen. */
export function moveByMoments(places: number, extend = false): void {
  const choice = momentChoice();
  if (!choice) return moveToMoment(topMoment());
  // If the cursor's moment is no longer found, the next one has taken its place.
  const step = places > 0 && !focusedMoment() ? places - 1 : places;
  moveToMoment(choice.places.get(choice.cursor)! + step, extend);
}

export function clickMoment(place: number, { ctrlKey, metaKey, shiftKey }: MouseEvent): void {
  const [{ key }, choice] = [hitAt(place)!, momentChoice()];
  const places = new Map(ctrlKey || metaKey ? choice?.places : []);
  if (shiftKey && choice) return extendTo(place, places);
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
