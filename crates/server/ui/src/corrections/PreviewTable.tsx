import { For, Index, type JSX, Show } from "solid-js";
import type { CorrectedClip } from "../api/types";
import { Name } from "../parts/Name";
import { capitalised, fileName, sentence } from "../text/format";
import { differs, type Label, LABELS, textOf } from "./labels";

/** Each clip's values, with what they were below those that would change. */
export function PreviewTable(props: { rows: CorrectedClip[]; isStale: boolean }): JSX.Element {
  return (
    <div class="before-after" role="table" aria-label="Before and after" aria-busy={props.isStale}>
      <div role="row">
        <For each={["clip", ...LABELS]}>
          {(heading) => <small role="columnheader">{capitalised(heading)}</small>}
        </For>
      </div>
      <Index each={props.rows}>
        {(row) => (
          <div role="row">
            <span role="cell" title={row().path}>
              <Name text={fileName(row().path)} />
            </span>
            <For each={LABELS}>{(label) => <Value row={row()} label={label} />}</For>
            <Show when={row().error}>
              {(reason) => (
                <small role="cell" class="refused">
                  {sentence(reason())}.
                </small>
              )}
            </Show>
          </div>
        )}
      </Index>
    </div>
  );
}

function Value(props: { row: CorrectedClip; label: Label }): JSX.Element {
  const after = (): string => textOf(props.row.after, props.label) ?? "None";
  return (
    <span role="cell">
      <Show when={differs(props.row.before, props.row.after, props.label)} fallback={after()}>
        <ins>{after()}</ins>
        <del>{textOf(props.row.before, props.label) ?? "None"}</del>
      </Show>
    </span>
  );
}
