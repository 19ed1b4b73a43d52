import { createVirtualizer, type Virtualizer } from "@tanstack/solid-virtual";
import { type Accessor, createEffect, createMemo, on, onMount } from "solid-js";
import { setLayout } from "../state/layout";
import { results, setVisible, total } from "../state/results";
import { focused, movedTo } from "../state/selection";

interface Shape {
  scroller: () => HTMLElement;
  columns: Accessor<number>;
  heightPx: Accessor<number>;
  /** What lies above the first row. */
  topPx: number;
  spareRows: number;
}

/** The rows that are on screen. Only they exist, and only their clips are fetched. */
export function createRows({
  scroller,
  columns,
  heightPx,
  topPx,
  spareRows,
}: Shape): Virtualizer<HTMLElement, Element> {
  const count = createMemo(() => Math.ceil(total() / columns()));
  const rows = createVirtualizer({
    get count() {
      return count();
    },
    getScrollElement: scroller,
    estimateSize: heightPx,
    overscan: spareRows,
    paddingStart: topPx,
    scrollPaddingStart: topPx,
  });
  const reveal = (index: number): void => rows.scrollToIndex(Math.floor(index / columns()));

  createEffect(on(heightPx, () => rows.measure(), { defer: true }));
  createEffect(() => {
    const shown = rows.getVirtualItems();
    const [first, last] = [shown[0]?.index ?? 0, shown.at(-1)?.index ?? 0];
    setVisible([first * columns(), (last + 1) * columns() - 1]);
    setLayout({
      columns: columns(),
      rows: Math.max(1, Math.floor(scroller().clientHeight / heightPx())),
    });
  });
  const search = createMemo(() => results()?.search);
  createEffect(on(search, () => scroller().scrollTo({ top: 0 }), { defer: true }));
  createEffect(on(movedTo, reveal, { defer: true }));
  onMount(() => requestAnimationFrame(() => focused() && reveal(focused()!.index)));
  return rows;
}
