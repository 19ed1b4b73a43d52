import { type JSX, Show } from "solid-js";
import { searchAgain } from "../state/navigation";
import { queryError, results, total } from "../state/results";
import { folder } from "../state/search";
import { selected, survey } from "../state/selection";
import { isBusy } from "../state/turns";
import { count, number, totals } from "../text/format";

/** What the list and the selection add up to. */
export function Tally(): JSX.Element {
  const lapsed = (): number => results()?.total_lapsed ?? 0;
  return (
    <div class="tally">
      <span>
        {count(total(), "clip") + (folder() && !queryError() ? ` in ${folder()!.name}` : "")}
      </span>
      <Show when={total() > 0}>
        <small>{totals(results()!.totals)}</small>
      </Show>
      <Show when={selected().size > 0}>
        <b>{number(selected().size)} selected</b>
        <Show when={selected().size > 1 && survey()}>
          <small>{totals(survey()!.totals)}</small>
        </Show>
      </Show>
      <Show when={isBusy()}>
        <em class="waiting">Waiting for the library…</em>
      </Show>
      <Show when={lapsed() > 0}>
        <button
          type="button"
          class="quiet"
          title="They stay in place while you log. Search again to take them out of the list"
          onClick={searchAgain}
        >
          Hide {number(lapsed())} that no longer {lapsed() === 1 ? "matches" : "match"}
        </button>
      </Show>
    </div>
  );
}
