import { type Accessor, createEffect, createSignal } from "solid-js";

export const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

/** Runs `work` one call at a time. Calls made meanwhile shrink to one more, of the last. */
export function latestOnly<T>(work: (input: T) => Promise<void>): (input: T) => void {
  let next: [T] | undefined;
  let isBusy = false;
  const drain = async (): Promise<void> => {
    isBusy = true;
    while (next) {
      const [input] = next;
      next = undefined;
      // Whoever can do something about a failure has caught it; the rest waits for the next call.
      await work(input).catch(() => {});
    }
    isBusy = false;
  };
  return (input) => {
    next = [input];
    if (!isBusy) void drain();
  };
}

/** A value that is fetched again when its input changes, and keeps the last good one meanwhile. */
export function createFetched<I, T>(
  input: Accessor<I>,
  fetch: (input: I) => Promise<T>,
): Accessor<T | undefined> {
  const [value, setValue] = createSignal<T>();
  const load = latestOnly<I>(async (wanted) => {
    const fetched = await fetch(wanted);
    setValue(() => fetched);
  });
  createEffect(() => load(input()));
  return value;
}
