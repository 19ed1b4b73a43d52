import { type JSX, Show } from "solid-js";
import { areMomentsShown, momentTotal } from "../state/moments";
import { searchAgain } from "../state/navigation";
import { queryError, results, total } from "../state/results";
import { example, folder } from "../state/search";
import { momentChoice, selected, survey } from "../state/selection";
import { isBusy } from "../state/turns";
import { count, number, totals } from "../text/format";

/** What the list and the selection add up to. */
export function Tally(): JSX.Element {
  const lapsed = (): number => results()?.total_lapsed ?? 0;
  return (
    <div class="tally">
      <Show when={!example()}>
        <span>
          {count(total(), "clip") + (folder() && !queryError() ? ` in ${folder()!.name}` : "")}
        </span>
        <Show when={total() > 0}>
          <small>{totals(results()!.totals)}</small>
        </Show>
      </Show>
      <Show when={areMomentsShown()}>
        <span>{count(momentTotal(), "moment")}</span>
      </Show>
      <Show when={momentChoice()}>
        {(choice) => (
          <b>{`${number(choice().places.size)} chosen, in ${count(selected().size, "clip")}`}</b>
        )}
      </Show>
      <Show when={selected().size > 0 && !momentChoice()}>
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
