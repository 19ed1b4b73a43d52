import { For, Index, type JSX, Show } from "solid-js";
import { widthsPx } from "../state/layout";
import { clipAt } from "../state/results";
import { createRows } from "./rows";
import { Tile } from "./Tile";

/** As in `browser.css`. */
const GAP_PX = 10;
const CAPTION_PX = 42;

function tiling(widthPx: number): { columns: number; heightPx: number } {
  const columns = Math.max(1, Math.floor((widthPx - GAP_PX) / (widthsPx().tile + GAP_PX)));
  const tilePx = Math.max(0, (widthPx - GAP_PX) / columns - GAP_PX);
  return { columns, heightPx: Math.round((tilePx * 9) / 16) + CAPTION_PX + GAP_PX };
}

export function Grid(): JSX.Element {
  let scroller!: HTMLDivElement;
  const rows = createRows({ scroller: () => scroller, tiling, headPx: GAP_PX, spareRows: 1 });
  const placesIn = (row: number): number[] =>
    Array.from({ length: rows.columns() }, (_, at) => row * rows.columns() + at);
  return (
    <div
      ref={scroller}
      class="scroller grid"
      role="listbox"
      aria-label="Clips"
      aria-multiselectable="true"
    >
      <div style={{ height: `${rows.lengthPx()}px` }}>
        <For each={rows.shown()}>
          {(row) => (
            <div
              class="tiles"
              style={{ top: `${rows.topPx(row)}px`, height: `${rows.heightPx() - GAP_PX}px` }}
            >
              <Index each={placesIn(row)}>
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
