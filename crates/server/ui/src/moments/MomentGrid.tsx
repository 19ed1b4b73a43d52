import { createEffect, createMemo, For, Index, type JSX, on, Show } from "solid-js";
import { createGeometry, GAP_PX, tilingOf } from "../browser/geometry";
import { setLayout, widthsPx } from "../state/layout";
import { hitAt, momentResults, momentTotal } from "../state/moments";
import {
  cursorMoves,
  setTopMoment,
  setVisibleMoments,
  topMoment,
  topMomentMoves,
} from "../state/scroll";
import { focusedMoment } from "../state/selection";
import { MomentTile } from "./MomentTile";

/** As in `moments.css`. */
const CAPTION_PX = 58;
/** Words need more room than names do. */
const LEAST_WIDTH_PX = 196;

const tiling = tilingOf(() => Math.max(widthsPx().tile, LEAST_WIDTH_PX), CAPTION_PX);

export function MomentGrid(): JSX.Element {
  let scroller!: HTMLDivElement;
  const shape = { scroller: () => scroller, tiling, headPx: 0, spareRows: 1 };
  const rows = createGeometry(shape, momentTotal, () => setTopMoment(rows.top()));

  function showCursor(place = focusedMoment()?.place): void {
    if (place === undefined) return;
    rows.show(place, rows.downPxOf(place));
    setTopMoment(rows.top());
  }
  /** A cursor that was on screen stays there. */
  let lastOnScreen = Infinity;
  function keepPlace(): void {
    if (rows.roomPx() === 0) return;
    const place = focusedMoment()?.place ?? -1;
    const wasOnScreen = place >= topMoment() && place <= topMoment() + lastOnScreen;
    rows.show(topMoment(), 0);
    if (wasOnScreen) showCursor();
    lastOnScreen = (rows.wholeRows() + 1) * rows.columns() - 1;
  }
  const search = createMemo(() => JSON.stringify(momentResults()?.search));
  createEffect(on([rows.columns, rows.heightPx, rows.roomPx, search, topMomentMoves], keepPlace));
  createEffect(on(cursorMoves, () => showCursor(), { defer: true }));
  createEffect(() => {
    if (rows.roomPx() === 0) return;
    setVisibleMoments(rows.drawn());
    setLayout({ momentColumns: rows.columns(), momentRows: rows.wholeRows() });
  });

  return (
    <div
      ref={scroller}
      class="scroller"
      role="listbox"
      aria-label="Moments"
      aria-multiselectable="true"
      style={{ "--row": `${rows.heightPx()}px` }}
    >
      <div style={{ height: `${rows.lengthPx()}px` }}>
        <For each={rows.shown()}>
          {(row) => (
            <div
              class="tiles"
              style={{ top: `${rows.topPx(row)}px`, height: `${rows.heightPx() - GAP_PX}px` }}
            >
              <Index each={rows.placesIn(row)}>
                {(place) => (
                  <Show when={hitAt(place())} fallback={<div />}>
                    {(hit) => <MomentTile hit={hit()} place={place()} />}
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
