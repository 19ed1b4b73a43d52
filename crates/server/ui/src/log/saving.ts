/** Sends changes one after another, or two quick keys could land in the wrong order. */

import { send } from "../api/client";
import type { Change, Edit } from "../api/types";
import { announceNow } from "../state/library";
import { refresh } from "../state/refresh";
import { queryInForce, results } from "../state/results";
import type { Search } from "../state/search";
import { momentChoice } from "../state/selection";
import { waitFor } from "../state/turns";

/** The parts of a log that an action may start from, and the parts of an edit that change each. */
const PARTS = {
  rating: ["rating"],
  note: ["note", "add_note"],
  marks: ["add_marks", "remove_marks"],
} satisfies Record<string, (keyof Edit)[]>;

/** An undo has no edit, and may change anything. */
const unshown = new Map<Promise<void>, Partial<Edit> | undefined>();
let last: Promise<unknown> = Promise.resolve();

/** The list that is to hold the clips of a change. Those of moments need not be in it, and must not join it. */
export const listToHold = (): Partial<Search> | undefined =>
  momentChoice() ? { q: queryInForce() } : results()?.search;

export async function post(
  path: string,
  body?: unknown,
  list?: Partial<Search>,
): Promise<Change | null> {
  const made = (await (await send("POST", path, body, list)).json()) as Change | null;
  if (made) announceNow(made.revision);
  return made;
}

export function inOrder<T>(work: () => Promise<T>, edit?: Partial<Edit>): Promise<T> {
  const outcome = last.then(work);
  last = outcome.catch(() => {});
  const shown: Promise<void> = last.then(() => refresh()).then(() => void unshown.delete(shown));
  unshown.set(shown, edit);
  return outcome;
}

/** For an action that starts from a value on screen, which an earlier key may still be changing. */
export function whenSaved(part: keyof typeof PARTS, action: () => unknown): void {
  const changesIt = (edit?: Partial<Edit>) => !edit || PARTS[part].some((key) => key in edit);
  const latest = [...unshown].findLast(([, edit]) => changesIt(edit));
  if (latest) waitFor(latest[0].then(action));
  else action();
}
