/** Where the list is scrolled to, in terms that hold for any view and any size. */

import { createSignal } from "solid-js";

export interface Spot {
  /** The place in the list of the first clip on screen. */
  top: number;
  /** If the cursor is on screen, it stays this far down, whatever moves. */
  cursor?: { id: number; downPx: number } | undefined;
}

export type Span = [first: number, last: number];

const isSameSpan = (a: Span, b: Span): boolean => a[0] === b[0] && a[1] === b[1];

export const [spot, setSpot] = createSignal<Spot>({ top: 0 });
/** The first and last places that are drawn. */
export const [visible, setVisible] = createSignal<Span>([0, 0], { equals: isSameSpan });
/** The same two for the moments. */
export const [topMoment, setTopMoment] = createSignal(0);
export const [visibleMoments, setVisibleMoments] = createSignal<Span>([0, 0], {
  equals: isSameSpan,
});
/** Fires when a key has moved the cursor or acts on its clip, which must then be on screen. */
export const [cursorMoves, revealCursor] = createSignal(undefined, { equals: false });
/** Fires when the first moment on screen has a new place, to which the list must scroll. */
export const [topMomentMoves, revealTopMoment] = createSignal(undefined, { equals: false });
