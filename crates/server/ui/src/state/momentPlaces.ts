/** Keeps the user's place among the moments when their list is replaced. */

import { clipIdOf, frameOf, type Hit } from "./moments";
import { PAGE_SIZE } from "./results";
import { revealTopMoment, setTopMoment, topMoment } from "./scroll";
import { momentChoice, selectMoments } from "./selection";

/** By key. */
type Places = ReadonlyMap<string, number>;

export const placesOn = (pages: Map<number, Hit[]> = new Map()): Places =>
  new Map(
    [...pages].flatMap(([page, hits]) => hits.map((it, at) => [it.key, page * PAGE_SIZE + at])),
  );

/** The moments that are chosen, and the first on screen. */
export const placesToKeep = (before: Places): Places =>
  new Map([
    ...[...before].filter(([, at]) => at === topMoment()),
    ...(momentChoice()?.places ?? []),
  ]);

/** Where a moment is now or, if it is no longer found, where the one that followed it is. */
function newPlace(key: string, place: number, before: Places, now: Places): number {
  if (now.has(key)) return now.get(key)!;
  // After a reload the old order is lost, but a clip's spoken moments go by their frames.
  const spoken = `${clipIdOf(key)}-speech-`;
  const sideOf = (other: string): number => {
    if (before.has(other)) return before.get(other)! - place;
    return key.startsWith(spoken) && other.startsWith(spoken) ? frameOf(other) - frameOf(key) : 0;
  };
  const [earlier, later] = [-1, 1].map((side) =>
    [...now].filter(([other]) => Math.sign(sideOf(other)) === side).map(([, at]) => at),
  ) as [number[], number[]];
  if (earlier.length > 0) return Math.max(...earlier) + 1;
  return later.length > 0 ? Math.min(...later) : place;
}

/** Lets go of the chosen moments that the new list lacks. The last one stays, to be moved on from. */
export function followChoice(before: Places, now: Places): void {
  const choice = momentChoice();
  if (!choice) return;
  const found = [...choice.places.keys()].filter((key) => now.has(key));
  const keys = found.length > 0 ? found : [choice.cursor];
  const places = new Map(
    keys.map((key) => [key, newPlace(key, choice.places.get(key)!, before, now)]),
  );
  const cursor = places.has(choice.cursor) ? choice.cursor : keys[0]!;
  selectMoments({ places, cursor, anchor: places.has(choice.anchor) ? choice.anchor : cursor });

  const top = [...before].find(([, at]) => at === topMoment());
  if (!top) return;
  setTopMoment(newPlace(...top, before, now));
  revealTopMoment();
}
