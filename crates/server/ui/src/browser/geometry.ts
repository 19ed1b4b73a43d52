/** Rows of one height in a scroller, of which only those on screen exist. */

import { type Accessor, createMemo, createSignal, onCleanup, onMount } from "solid-js";
import type { Span } from "../state/scroll";

/** As in `browser.css`. */
export const GAP_PX = 10;

export interface Shape {
  scroller: () => HTMLElement;
  /** For a width of the scroller. */
  tiling: (widthPx: number) => { columns: number; heightPx: number };
  /** What lies above the first row. */
  headPx: number;
  spareRows: number;
}

export interface Rows {
  /** The numbers of those that are on screen. Only they exist, and only their clips are fetched. */
  shown: Accessor<number[]>;
  columns: Accessor<number>;
  heightPx: Accessor<number>;
  /** Where a row starts. */
  topPx: (row: number) => number;
  placesIn: (row: number) => number[];
  /** Of the whole list. */
  lengthPx: Accessor<number>;
}

export interface Geometry extends Rows {
  /** The height in which rows show. */
  roomPx: Accessor<number>;
  /** How many fit in that. */
  wholeRows: Accessor<number>;
  drawn: Accessor<Span>;
  /** The first place on screen. */
  top: Accessor<number>;
  /** How far down the screen a place is. */
  downPxOf: (place: number) => number;
  /** Scrolls a place to so far down, or as near to that as leaves all of it in sight. */
  show: (place: number, downPx: number) => void;
}

/** For pictures of at least a width, each with a caption below it. */
export const tilingOf =
  (leastPx: Accessor<number>, captionPx: number): Shape["tiling"] =>
  (widthPx) => {
    const columns = Math.max(1, Math.floor((widthPx - GAP_PX) / (leastPx() + GAP_PX)));
    const tilePx = Math.max(0, (widthPx - GAP_PX) / columns - GAP_PX);
    return { columns, heightPx: Math.round((tilePx * 9) / 16) + captionPx + GAP_PX };
  };

/** `onScroll` hears only of the user's own scrolling. */
export function createGeometry(
  { scroller, tiling, headPx, spareRows }: Shape,
  total: Accessor<number>,
  onScroll: () => void,
): Geometry {
  const [size, setSize] = createSignal({ widthPx: 0, roomPx: 0 });
  const [scrollPx, setScrollPx] = createSignal(0);
  const columns = createMemo(() => tiling(size().widthPx).columns);
  const heightPx = createMemo(() => tiling(size().widthPx).heightPx);
  const roomPx = createMemo(() => size().roomPx);
  const count = createMemo(() => Math.ceil(total() / columns()));
  const rowAt = (px: number): number => Math.floor(px / heightPx());
  const first = createMemo(() => Math.max(0, rowAt(scrollPx()) - spareRows));
  const end = createMemo(() => rowAt(scrollPx() + roomPx()) + 1 + spareRows);

  const resizes = new ResizeObserver(() =>
    setSize({ widthPx: scroller().clientWidth, roomPx: scroller().clientHeight - headPx }),
  );
  onMount(() => {
    resizes.observe(scroller());
    scroller().addEventListener("scroll", () => {
      // Our own scrolling must not round the spot, or it would drift as a pane is dragged.
      if (scroller().scrollTop === scrollPx()) return;
      setScrollPx(scroller().scrollTop);
      onScroll();
    });
  });
  onCleanup(() => resizes.disconnect());

  /** The scroll that puts a place in the top row. */
  const scrollPxOf = (place: number): number => Math.floor(place / columns()) * heightPx();
  const topPx = (row: number): number => headPx + row * heightPx();
  return {
    columns,
    heightPx,
    roomPx,
    topPx,
    shown: () =>
      Array.from({ length: Math.min(end(), count()) - first() }, (_, at) => first() + at),
    placesIn: (row) => Array.from({ length: columns() }, (_, at) => row * columns() + at),
    lengthPx: () => topPx(count()),
    wholeRows: () => Math.max(1, rowAt(roomPx())),
    drawn: () => [first() * columns(), end() * columns() - 1],
    top: () => Math.round(scrollPx() / heightPx()) * columns(),
    downPxOf: (place) => scrollPxOf(place) - scrollPx(),
    show(place, downPx) {
      const keptPx = Math.max(0, Math.min(downPx, roomPx() - heightPx()));
      scroller().scrollTop = scrollPxOf(place) - keptPx;
      setScrollPx(scroller().scrollTop);
    },
  };
}
