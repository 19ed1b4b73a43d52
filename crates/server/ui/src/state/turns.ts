/**
 * Input is acted on in the order in which it came. While one action waits for the server, as a move
 * to a clip that is not loaded does, the next waits too, or it would land on the clip before.
 */

import { createSignal } from "solid-js";
import { attempt } from "./toasts";

/** After this, nobody remembers what they pressed. */
const PATIENCE_MS = 20_000;
const TOO_SLOW = "Rushes is slow to answer, so what you pressed meanwhile was not done";

interface Turn {
  action: () => unknown;
  /** Whether it can do without what is unfinished. It still follows all earlier input. */
  isFree: () => boolean;
}

let waiting: Turn[] = [];
const [unfinished, setUnfinished] = createSignal(0);

export const isBusy = (): boolean => unfinished() > 0;
export const isInputWaiting = (): boolean => waiting.length > 0;

function takeTurns(): void {
  while (waiting[0] && (!isBusy() || waiting[0].isFree())) waiting.shift()!.action();
}

export function inTurn(action: Turn["action"], isFree: Turn["isFree"] = () => false): void {
  waiting.push({ action, isFree });
  takeTurns();
}

/** Holds later input back until this is done. If it fails, what was to follow it is dropped. */
export function waitFor(work: Promise<unknown>): void {
  const wait = async (): Promise<void> => {
    let timer;
    setUnfinished((count) => count + 1);
    try {
      await new Promise((done, fail) => {
        timer = setTimeout(() => fail(new Error(TOO_SLOW)), PATIENCE_MS);
        work.then(done, fail);
      });
    } catch (error) {
      waiting = [];
      throw error;
    } finally {
      clearTimeout(timer);
      setUnfinished((count) => count - 1);
      takeTurns();
    }
  };
  attempt(wait());
}
