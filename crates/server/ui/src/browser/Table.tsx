import { For, type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { Name } from "../parts/Name";
import { Resizer } from "../parts/Resizer";
import { Thumbnail } from "../parts/Thumbnail";
import { areClipsCovered } from "../state/moments";
import { sortBy } from "../state/navigation";
import { createPreference } from "../state/preferences";
import { clipAt, total } from "../state/results";
import { sort } from "../state/search";
import { copyAbsence, hasDamagedCopy, isProxyOutdated, proxyAbsence } from "../text/absence";
import { joined } from "../text/format";
import type { Column } from "./columns";
import { itemAttributes } from "./item";
import { createRows } from "./rows";

/** As in `browser.css`. */
const ROW_PX = 30;
const [LEAST_WIDTH_PX, MOST_WIDTH_PX] = [32, 1200];

const [widthsPx, setWidthsPx] = createPreference<Record<string, number>>("columns", {});
const widthPxOf = (column: Column): number => widthsPx()[column.key] ?? column.widthPx;

export function Table(props: { columns: Column[] }): JSX.Element {
  const columns = props.columns;
  let scroller!: HTMLDivElement;
  const rows = createRows({
    scroller: () => scroller,
    tiling: () => ({ columns: 1, heightPx: ROW_PX }),
    headPx: ROW_PX,
    spareRows: 8,
  });
  return (
    <div
      ref={scroller}
      class="scroller table"
      role="grid"
      aria-label="Clips"
      aria-rowcount={total() + 1}
      aria-multiselectable="true"
      inert={areClipsCovered()}
      style={{ "--length": `${rows.lengthPx() + ROW_PX / 2}px` }}
    >
      <div
        style={{
          height: `${rows.lengthPx()}px`,
          "--columns": columns.map((column) => `${widthPxOf(column)}px`).join(" "),
        }}
      >
        <div class="row heading" role="row">
          <span />
          <For each={columns}>{(column) => <Heading column={column} />}</For>
        </div>
        <For each={rows.shown()}>
          {(index) => (
            <Show when={clipAt(index)}>
              {(clip) => (
                <Row columns={columns} clip={clip()} index={index} topPx={rows.topPx(index)} />
              )}
            </Show>
          )}
        </For>
      </div>
    </div>
  );
}

function Heading(props: { column: Column }): JSX.Element {
  const { key, title, isNumeric, isUnsorted, widthPx } = props.column;
  const order = () => (sort() === key ? "ascending" : sort() === `-${key}` ? "descending" : "none");
  return (
    <div>
      <button
        type="button"
        role="columnheader"
        classList={{ numeric: isNumeric }}
        aria-sort={order()}
        disabled={isUnsorted}
        data-repeats
        onClick={() => sortBy(sort() === key ? `-${key}` : key)}
      >
        {title}
      </button>
      <Resizer
        name={`the ${title} column`}
        edge="right"
        widthPx={widthPxOf(props.column)}
        limitsPx={[LEAST_WIDTH_PX, widthPx, MOST_WIDTH_PX]}
        onResize={(px) => setWidthsPx({ [key]: px })}
      />
    </div>
  );
}

function Row(props: {
  columns: Column[];
  clip: ClipInfo;
  index: number;
  topPx: number;
}): JSX.Element {
  const caveats = (clip = props.clip): string =>
    joined(
      clip.status !== "online" && clip.status,
      copyAbsence(clip) && `this copy ${copyAbsence(clip)}`,
      hasDamagedCopy(clip) && "damaged copy",
      proxyAbsence(clip) && `proxy ${proxyAbsence(clip)}`,
      isProxyOutdated(clip) && "proxy outdated",
    );
  return (
    <div
      class="row"
      role="row"
      style={{ top: `${props.topPx}px` }}
      data-copy={copyAbsence(props.clip)}
      data-damaged={hasDamagedCopy(props.clip) || undefined}
      title={caveats() || undefined}
      {...itemAttributes(props.clip, props.index)}
    >
      <div class="picture" classList={{ proxied: props.clip.proxy !== null }}>
        <Thumbnail clip={props.clip} />
      </div>
      <For each={props.columns.filter((it) => !it.isLeftOut?.(props.clip))}>
        {(column) => (
          <span
            role="gridcell"
            class={column.isNumeric ? "numeric" : column.cellClass?.(props.clip)}
            title={column.hint?.(props.clip)}
          >
            <Show when={column.isName} fallback={column.text(props.clip)}>
              <Name text={`${column.text(props.clip) ?? ""}`} />
            </Show>
          </span>
        )}
      </For>
    </div>
  );
}
