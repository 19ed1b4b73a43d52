import { Index, type JSX } from "solid-js";
import type { FarmStatus } from "../api/types";
import { count, sentence } from "../text/format";

function workersText({ connected, workers }: FarmStatus): string {
  if (!connected) return "not connected";
  const each = workers.map((it) => `${it.name} (${it.jobs > 0 ? count(it.jobs, "job") : "idle"})`);
  return each.join(", ") || "no workers";
}

/** Its workers, and why jobs wait. */
export function FarmView(props: { farm: FarmStatus }): JSX.Element {
  return (
    <div class="farm" role="status" aria-label="Farm">
      <p title={props.farm.address}>
        <b>Farm:</b> {workersText(props.farm)}
      </p>
      <Index each={props.farm.notices}>
        {(notice) => <p class="reason">{sentence(notice())}.</p>}
      </Index>
    </div>
  );
}
