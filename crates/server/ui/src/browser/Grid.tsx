import { For, Index, type JSX, Show } from "solid-js";
import { widthsPx } from "../state/layout";
import { areClipsCovered } from "../state/moments";
import { clipAt } from "../state/results";
import { GAP_PX, tilingOf } from "./geometry";
import { createRows } from "./rows";
import { Tile } from "./Tile";

/** As in `browser.css`. */
const CAPTION_PX = 42;

const tiling = tilingOf(() => widthsPx().tile, CAPTION_PX);

export function Grid(): JSX.Element {
  let scroller!: HTMLDivElement;
  const rows = createRows({ scroller: () => scroller, tiling, headPx: GAP_PX, spareRows: 1 });
  return (
    <div
      ref={scroller}
      class="scroller grid"
      role="listbox"
      aria-label="Clips"
      aria-multiselectable="true"
      inert={areClipsCovered()}
      style={{ "--length": `${rows.lengthPx()}px` }}
    >
      <div style={{ height: `${rows.lengthPx()}px` }}>
        <For each={rows.shown()}>
          {(row) => (
            <div
              class="tiles"
              style={{ top: `${rows.topPx(row)}px`, height: `${rows.heightPx() - GAP_PX}px` }}
            >
              <Index each={rows.placesIn(row)}>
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
