import { type Accessor, createEffect, createSignal } from "solid-js";

export const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

/**
 * Runs `work` one call at a time. Calls made meanwhile shrink to one more, of the last. Each call's
 * promise ends with the run that stands for it.
 */
export function latestOnly<T>(work: (input: T) => Promise<void>): (input: T) => Promise<void> {
  let next: [T] | undefined;
  let last = Promise.resolve();
  const run = (): Promise<void> => {
    const [input] = next!;
    next = undefined;
    return work(input);
  };
  return (input) => {
    // Whoever can do something about a failure has caught it; the rest waits for the next call.
    if (!next) last = last.then(run).catch(() => {});
    next = [input];
    return last;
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
