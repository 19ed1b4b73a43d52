/**
 * Input is acted on in the order in which it came. While one action waits for the server, as a move
 * to a clip that is not loaded does, the next waits too, or it would land on the clip before.
 */

import { attempt } from "./toasts";

const waiting: (() => unknown)[] = [];
let unfinished = 0;

export const isBusy = (): boolean => unfinished > 0;

function takeTurns(): void {
  while (!isBusy() && waiting.length > 0) waiting.shift()!();
}

export function inTurn(action: () => unknown): void {
  waiting.push(action);
  takeTurns();
}

/** Holds later input back until this is done. */
export function waitFor(work: Promise<unknown>): void {
  unfinished++;
  attempt(
    work.finally(() => {
      unfinished--;
      takeTurns();
    }),
  );
}
