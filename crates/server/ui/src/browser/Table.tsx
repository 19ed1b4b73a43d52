import { For, type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { Thumbnail } from "../parts/Thumbnail";
import { setLayout } from "../state/layout";
import { clipAt, setSort, sort, total } from "../state/results";
import { click, focused, selected } from "../state/selection";
import { copyAbsence, proxyAbsence } from "../text/absence";
import { joined } from "../text/format";
import { COLUMNS } from "./columns";
import { createRows } from "./rows";

/** As in `browser.css`. */
const ROW_PX = 30;

export function Table(): JSX.Element {
  let scroller!: HTMLDivElement;
  const rows = createRows({
    scroller: () => scroller,
    columns: () => 1,
    heightPx: () => ROW_PX,
    topPx: ROW_PX,
    spareRows: 8,
  });
  const order = (key: string) =>
    sort() === key ? "ascending" : sort() === `-${key}` ? "descending" : "none";
  return (
    <div
      ref={scroller}
      class="scroller table"
      role="grid"
      aria-label="Clips"
      aria-rowcount={total() + 1}
      aria-multiselectable="true"
    >
      <div style={{ height: `${rows.getTotalSize()}px` }}>
        <div class="row heading" role="row">
          <span />
          <For each={COLUMNS}>
            {({ key, title, isNumeric }) => (
              <button
                type="button"
                role="columnheader"
                classList={{ numeric: isNumeric }}
                aria-sort={order(key)}
                onClick={() => setSort(sort() === key ? `-${key}` : key)}
              >
                {title}
              </button>
            )}
          </For>
        </div>
        <For each={rows.getVirtualItems()}>
          {(row) => (
            <Show when={clipAt(row.index)}>
              {(clip) => <Row clip={clip()} index={row.index} topPx={row.start} />}
            </Show>
          )}
        </For>
      </div>
    </div>
  );
}

function Row(props: { clip: ClipInfo; index: number; topPx: number }): JSX.Element {
  const caveats = (clip = props.clip): string =>
    joined(
      clip.status !== "online" && clip.status,
      copyAbsence(clip) && `this copy ${copyAbsence(clip)}`,
      proxyAbsence(clip) && `proxy ${proxyAbsence(clip)}`,
    );
  return (
    <div
      class="row"
      role="row"
      style={{ top: `${props.topPx}px` }}
      data-status={props.clip.status}
      data-copy={copyAbsence(props.clip)}
      title={caveats() || undefined}
      aria-selected={selected().has(props.clip.id!)}
      aria-current={focused()?.clip.id === props.clip.id}
      onClick={(event) => click(props.index, event)}
      onDblClick={() => setLayout("viewer", true)}
    >
      <div class="picture" classList={{ proxied: props.clip.proxy !== null }}>
        <Thumbnail clip={props.clip} />
      </div>
      <For each={COLUMNS}>
        {(column) => (
          <span role="gridcell" classList={{ numeric: column.isNumeric }}>
            {column.text(props.clip)}
          </span>
        )}
      </For>
    </div>
  );
}
