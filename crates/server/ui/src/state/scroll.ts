/** Where the list is scrolled to, in terms that hold for any view and any size. */

import { createSignal } from "solid-js";

export interface Spot {
  /** The place in the list of the first clip on screen. */
  top: number;
  /** If the cursor is on screen, it stays this far down, whatever moves. */
  cursor?: { id: number; downPx: number } | undefined;
}

export const [spot, setSpot] = createSignal<Spot>({ top: 0 });
/** The first and last places that are drawn. */
export const [visible, setVisible] = createSignal<[number, number]>([0, 0], {
  equals: (a, b) => a[0] === b[0] && a[1] === b[1],
});
/** Fires when a key has moved the cursor or acts on its clip, which must then be on screen. */
export const [cursorMoves, revealCursor] = createSignal(undefined, { equals: false });
