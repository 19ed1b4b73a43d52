import {
  type Accessor,
  createEffect,
  createMemo,
  createSignal,
  on,
  onCleanup,
  onMount,
} from "solid-js";
import { setLayout } from "../state/layout";
import { results, total } from "../state/results";
import { cursorMoves, setSpot, setVisible, spot, type Spot } from "../state/scroll";
import { cursor, focused } from "../state/selection";

interface Shape {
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
  /** Of the whole list. */
  lengthPx: Accessor<number>;
}

/** Lays the list out in rows, and keeps its place as it, or they, change. */
export function createRows({ scroller, tiling, headPx, spareRows }: Shape): Rows {
  const [size, setSize] = createSignal({ widthPx: 0, roomPx: 0 });
  const [scrollPx, setScrollPx] = createSignal(0);
  const columns = createMemo(() => tiling(size().widthPx).columns);
  const heightPx = createMemo(() => tiling(size().widthPx).heightPx);
  const roomPx = createMemo(() => size().roomPx);
  const count = createMemo(() => Math.ceil(total() / columns()));
  const rowAt = (px: number): number => Math.floor(px / heightPx());
  const first = createMemo(() => Math.max(0, rowAt(scrollPx()) - spareRows));
  const end = createMemo(() => rowAt(scrollPx() + roomPx()) + 1 + spareRows);

  /** The scroll that puts the clip at a place in the top row. */
  const scrollPxOf = (index: number): number => Math.floor(index / columns()) * heightPx();
  const topNow = (): number => Math.round(scrollPx() / heightPx()) * columns();
  const cursorNow = (at = focused()): Spot["cursor"] => {
    const downPx = at ? scrollPxOf(at.index) - scrollPx() : NaN;
    return downPx > -heightPx() && downPx < roomPx() ? { id: at!.clip.id!, downPx } : undefined;
  };
  const noteSpot = (): unknown => setSpot({ top: topNow(), cursor: cursorNow() });

  function scrollTo(px: number): void {
    scroller().scrollTop = px;
    setScrollPx(scroller().scrollTop);
  }
  function showCursor(index: number, downPx: number): void {
    scrollTo(scrollPxOf(index) - Math.max(0, Math.min(downPx, roomPx() - heightPx())));
  }
  function returnToSpot(): void {
    const [{ top, cursor: pinned }, at] = [spot(), focused()];
    if (roomPx() === 0) return;
    if (!at || pinned?.id !== at.clip.id) return scrollTo(scrollPxOf(top));
    showCursor(at.index, pinned.downPx);
    setSpot({ top: topNow(), cursor: pinned });
  }

  const resizes = new ResizeObserver(() =>
    setSize({ widthPx: scroller().clientWidth, roomPx: scroller().clientHeight - headPx }),
  );
  onMount(() => {
    resizes.observe(scroller());
    scroller().addEventListener("scroll", () => {
      // Our own scrolling must not round the spot, or it would drift as a pane is dragged.
      if (scroller().scrollTop === scrollPx()) return;
      setScrollPx(scroller().scrollTop);
      noteSpot();
    });
  });
  onCleanup(() => resizes.disconnect());

  /** The same clip has moved in the list, or else the user has chosen another, or none. */
  function followCursor(): void {
    if (cursor() !== undefined && spot().cursor?.id === cursor()) returnToSpot();
    else if (roomPx() > 0 && (cursor() === undefined || focused()))
      setSpot({ top: spot().top, cursor: cursorNow() });
  }
  function bringCursorOnScreen(): void {
    const index = focused()?.index;
    if (index !== undefined) showCursor(index, scrollPxOf(index) - scrollPx());
    noteSpot();
  }
  const search = createMemo(() => results()?.search);
  const cursorPlace = createMemo(() => focused()?.index);
  createEffect(on([columns, heightPx, roomPx, search], returnToSpot));
  createEffect(on([cursor, cursorPlace], followCursor, { defer: true }));
  createEffect(on(cursorMoves, bringCursorOnScreen, { defer: true }));
  createEffect(() => {
    setVisible([first() * columns(), end() * columns() - 1]);
    setLayout({ columns: columns(), rows: Math.max(1, rowAt(roomPx())) });
  });

  const topPx = (row: number): number => headPx + row * heightPx();
  const shown = (): number[] =>
    Array.from({ length: Math.min(end(), count()) - first() }, (_, at) => first() + at);
  return { shown, columns, heightPx, topPx, lengthPx: () => topPx(count()) };
}
