import { type Accessor, createEffect, createSignal, on, onCleanup } from "solid-js";
import { address, reasonOf, request } from "../api/client";
import type { Transcript } from "../api/types";
import { latestOnly, sleep } from "../state/latest";
import { revision } from "../state/library";

/** After a fetch it rests for this many times as long, so that a long one is not fetched without end. */
const REST_FACTOR = 10;
const MOST_REST_MS = 5000;

export interface Loader {
  transcript: Accessor<Transcript | undefined>;
  /** Why there is none. */
  error: Accessor<string | undefined>;
  reload: () => Promise<void>;
}

/** A clip's transcript, which follows the library. It needs no drive. */
export function createLoader(id: number, isWanted: Accessor<boolean>): Loader {
  const [transcript, setTranscript] = createSignal<Transcript>();
  const [error, setError] = createSignal<string>();
  const leaving = new AbortController();
  onCleanup(() => leaving.abort());

  let lastText: string | undefined;
  const reload = latestOnly<void>(async () => {
    try {
      const text = await (await request(address(`clips/${id}/transcript`), leaving)).text();
      // Most changes to the library are to something else.
      if (text !== lastText) setTranscript(JSON.parse(text) as Transcript);
      lastText = text;
      setError(undefined);
    } catch (cause) {
      setError(reasonOf(cause));
    }
  });
  const follow = latestOnly<void>(async () => {
    const startedMs = performance.now();
    await reload();
    await sleep(Math.min(REST_FACTOR * (performance.now() - startedMs), MOST_REST_MS));
  });
  createEffect(on([revision, isWanted], () => isWanted() && void follow()));
  return { transcript, error, reload };
}
