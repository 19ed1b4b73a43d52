/**
 * Input is acted on in the order in which it came. While one action waits for the server, as a move
 * to a clip that is not loaded does, the next waits too, or it would land on the clip before.
 */

import { createSignal } from "solid-js";
import { attempt } from "./toasts";

const waiting: (() => unknown)[] = [];
const [unfinished, setUnfinished] = createSignal(0);

export const isBusy = (): boolean => unfinished() > 0;

function takeTurns(): void {
  while (!isBusy() && waiting.length > 0) waiting.shift()!();
}

export function inTurn(action: () => unknown): void {
  waiting.push(action);
  takeTurns();
}

/** Holds later input back until this is done. */
export function waitFor(work: Promise<unknown>): void {
  setUnfinished((count) => count + 1);
  attempt(
    work.finally(() => {
      setUnfinished((count) => count - 1);
      takeTurns();
    }),
  );
}
