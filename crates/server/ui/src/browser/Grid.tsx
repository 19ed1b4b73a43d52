import { createMemo, createSignal, For, Index, type JSX, onCleanup, onMount, Show } from "solid-js";
import { layout } from "../state/layout";
import { clipAt } from "../state/results";
import { createRows } from "./rows";
import { Tile } from "./Tile";

/** As in `browser.css`. */
const GAP_PX = 10;
const CAPTION_PX = 42;

export function Grid(): JSX.Element {
  let scroller!: HTMLDivElement;
  const [widthPx, setWidthPx] = createSignal(1000);
  const columns = createMemo(() =>
    Math.max(1, Math.floor((widthPx() - GAP_PX) / (layout.tileWidthPx + GAP_PX))),
  );
  const heightPx = createMemo(() => {
    const tilePx = (widthPx() - GAP_PX) / columns() - GAP_PX;
    return Math.round((tilePx * 9) / 16) + CAPTION_PX + GAP_PX;
  });
  const rows = createRows({
    scroller: () => scroller,
    columns,
    heightPx,
    topPx: GAP_PX,
    spareRows: 1,
  });
  const resizes = new ResizeObserver(() => setWidthPx(scroller.clientWidth));
  onMount(() => resizes.observe(scroller));
  onCleanup(() => resizes.disconnect());

  return (
    <div
      ref={scroller}
      class="scroller grid"
      role="listbox"
      aria-label="Clips"
      aria-multiselectable="true"
    >
      <div style={{ height: `${rows.getTotalSize()}px` }}>
        <For each={rows.getVirtualItems()}>
          {(row) => (
            <div class="tiles" style={{ top: `${row.start}px`, height: `${row.size - GAP_PX}px` }}>
              <Index
                each={Array.from({ length: columns() }, (_, at) => row.index * columns() + at)}
              >
                {(index) => (
                  <Show when={clipAt(index())} fallback={<div />}>
                    {(clip) => <Tile clip={clip()} index={index()} />}
                  </Show>
                )}
              </Index>
            </div>
          )}
        </For>
      </div>
    </div>
  );
}
