import { createVirtualizer } from "@tanstack/solid-virtual";
import { For, type JSX, onCleanup, onMount, Show } from "solid-js";
import type { Effect, ImportedRow } from "../api/types";
import { Name } from "../parts/Name";
import { fileName, sentence, stars } from "../text/format";

const USUAL_ROW_PX = 47;

/** Only the rows that are on screen exist. Each is as tall as what it has to say. */
export function ImportTable(props: { rows: ImportedRow[] }): JSX.Element {
  let scroller!: HTMLDivElement;
  const virtual = createVirtualizer<HTMLElement, HTMLElement>({
    get count() {
      return props.rows.length;
    },
    getScrollElement: () => scroller,
    estimateSize: () => USUAL_ROW_PX,
    overscan: 8,
  });

  function Row(own: { index: number; topPx: number; row: ImportedRow }): JSX.Element {
    let element!: HTMLDivElement;
    onMount(() => virtual.measureElement(element));
    // This lets go of the elements that have left the page.
    onCleanup(() => queueMicrotask(() => virtual.measureElement(null)));
    return (
      <div
        ref={element}
        role="row"
        data-index={own.index}
        aria-rowindex={own.index + 2}
        style={{ top: `${own.topPx}px` }}
      >
        <span role="cell">{own.row.line}</span>
        <span role="cell">{own.row.label}</span>
        <span role="cell" title={own.row.path ?? ""}>
          {fileName(own.row.path ?? "")}
          {/* Every card has a C0001, and only its folder shows which this is. */}
          <Show when={own.row.path}>
            {(path) => (
              <small class="folder">
                <Name text={path().slice(0, -fileName(path()).length - 1)} />
              </small>
            )}
          </Show>
        </span>
        <span role="cell" class="effects">
          <For each={own.row.effects} fallback={<NoEffect reason={own.row.error} />}>
            {(effect) => <EffectText effect={effect} />}
          </For>
        </span>
      </div>
    );
  }

  return (
    <div
      class="sheet-rows"
      role="table"
      aria-label="Rows of the sheet"
      aria-rowcount={props.rows.length + 1}
    >
      <div role="row" aria-rowindex={1}>
        <For each={["Line", "In the sheet", "Clip", "What it does"]}>
          {(heading) => <small role="columnheader">{heading}</small>}
        </For>
      </div>
      <div ref={scroller} role="rowgroup" tabindex="0" autofocus>
        <div style={{ height: `${virtual.getTotalSize()}px` }}>
          <For each={virtual.getVirtualItems()}>
            {(item) => (
              <Show when={props.rows[item.index]} keyed>
                {(row) => <Row index={item.index} topPx={item.start} row={row} />}
              </Show>
            )}
          </For>
        </div>
      </div>
    </div>
  );
}

function NoEffect(props: { reason: string | null }): JSX.Element {
  return (
    <Show when={props.reason} fallback={<small>Changes nothing</small>}>
      {(reason) => <span class="refused">{sentence(reason())}</span>}
    </Show>
  );
}

function EffectText(props: { effect: Effect }): JSX.Element {
  const [name, value, was] = wordsFor(props.effect);
  return (
    <span data-kind={props.effect.kind} title={value}>
      <small>{name}</small> {value} {was && <small>(was {was})</small>}
    </span>
  );
}

function wordsFor(effect: Effect): [name: string, value: string, was?: string | null] {
  switch (effect.kind) {
    case "rating":
      return ["Rating", stars(effect.stars) || "cleared", stars(effect.was)];
    case "keywords":
      return ["Keywords", effect.keywords.join(", ")];
    case "field":
      return [effect.name, effect.value, effect.was];
    case "note":
      return ["Note", effect.text];
    case "select": {
      const what = effect.is_new ? "New select" : "Adds to the select";
      return [`${what}, frames ${effect.frame} to ${effect.last_frame}`, effect.text];
    }
  }
}
