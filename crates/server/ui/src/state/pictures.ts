/** Small pictures of frames, for lists. Each may cost the server a decode. */

import { type Accessor, createEffect, createSignal, on, onCleanup } from "solid-js";
import { request } from "../api/client";
import { type Still, stillOf } from "./filmstrip";
import { sleep } from "./latest";

/** They take turns, so that a player or a search never waits behind a screenful of them. */
const MOST_AT_ONCE = 2;
const HELD_UP_CHECK_MS = 250;

interface Turn {
  place: number;
  load: () => Promise<void>;
}

let waiting: Turn[] = [];
let running = 0;

async function takeTurns(): Promise<void> {
  if (running === MOST_AT_ONCE) return;
  running++;
  while (waiting.length > 0) {
    waiting = waiting.toSorted((a, b) => a.place - b.place);
    await waiting.shift()!.load();
  }
  running--;
}

interface Options {
  /** In its list. The first are fetched first, whichever were drawn first. */
  place: () => number;
  /** While it holds, something else needs the cores more. */
  isHeldUp: () => boolean;
  /** More to fetch in the same turn. */
  after?: (signal: AbortSignal) => Promise<unknown>;
}

/** It is `undefined` until it comes, and `null` if it cannot be had. */
export function createPicture(
  address: Accessor<string | false>,
  options: Options,
): Accessor<Still | null | undefined> {
  const [picture, setPicture] = createSignal<Still | null>();
  createEffect(
    on(address, (url) => {
      const leaving = new AbortController();
      const { signal } = leaving;
      onCleanup(() => {
        leaving.abort();
        if (picture()) URL.revokeObjectURL(picture()!.url);
        setPicture(undefined);
      });
      if (!url) return void setPicture(null);
      const load = async (): Promise<void> => {
        while (!signal.aborted && options.isHeldUp()) await sleep(HELD_UP_CHECK_MS);
        const still = await stillOf(await request(url, { signal }));
        if (signal.aborted) return URL.revokeObjectURL(still.url);
        setPicture(still);
        await options.after?.(signal);
      };
      waiting.push({
        place: options.place(),
        load: () => load().catch(() => void (signal.aborted || setPicture((it) => it ?? null))),
      });
      // Once the rest of the screenful has joined.
      queueMicrotask(takeTurns);
    }),
  );
  return picture;
}
