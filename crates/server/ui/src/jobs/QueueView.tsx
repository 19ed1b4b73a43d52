import { createSignal, For, type JSX, Show } from "solid-js";
import { send } from "../api/client";
import type { JobState } from "../api/types";
import { queue } from "../state/library";
import { attempt } from "../state/toasts";
import { joined, number } from "../text/format";
import { FarmView } from "./FarmView";
import { Job } from "./Job";
import { JobPages } from "./JobPages";

const STATES = ["running", "waiting", "failed", "cancelled", "done"] as const;
/** Of each kind in each state, as the heartbeat has them. */
const MOST_SENT = 30;

const act =
  (path: string, parameters = {}) =>
  () =>
    attempt(send("POST", path, undefined, parameters));

/** The counts leave out scans, so of those all that is known is that the list is full. */
function hasMore(state: JobState): boolean {
  const scans = queue.jobs.filter((job) => job.kind === "scan" && job.state === state);
  return queue[state] > MOST_SENT || scans.length >= MOST_SENT;
}

export function QueueView(): JSX.Element {
  const has = (...states: string[]): boolean =>
    queue.jobs.some((job) => states.includes(job.state));
  const [listed, setListed] = createSignal<JobState>();
  return (
    <section class="queue" aria-label="Queue">
      <header>
        <h3>Queue</h3>
        <small>
          {joined(...STATES.map((state) => queue[state] && `${number(queue[state])} ${state}`))}
        </small>
        <button
          type="button"
          class="quiet"
          aria-pressed={queue.paused}
          onClick={() => attempt(send("PATCH", "queue", { paused: !queue.paused }))}
        >
          {queue.paused ? "Resume" : "Pause"}
        </button>
        <button type="button" class="quiet" disabled={!has("failed")} onClick={act("queue/retry")}>
          Retry failed
        </button>
        <Show when={has("cancelled")}>
          <button type="button" class="quiet" onClick={act("queue/retry", { state: "cancelled" })}>
            Retry cancelled
          </button>
        </Show>
        <button
          type="button"
          class="quiet"
          disabled={!has("running", "waiting")}
          onClick={act("queue/cancel")}
        >
          Cancel all
        </button>
        <button
          type="button"
          class="quiet"
          disabled={!has("failed", "cancelled", "done")}
          onClick={act("queue/clear")}
        >
          Clear
        </button>
      </header>
      <Show when={queue.farm}>{(farm) => <FarmView farm={farm()} />}</Show>
      <Show when={listed()} keyed fallback={<Latest onList={setListed} />}>
        {(state) => <JobPages state={state} onBack={() => setListed(undefined)} />}
      </Show>
    </section>
  );
}

function Latest(props: { onList: (state: JobState) => void }): JSX.Element {
  return (
    <>
      <ul>
        <For
          each={queue.jobs}
          fallback={
            <li class="hint">Nothing is queued. Select clips and press P to make proxies.</li>
          }
        >
          {(job) => <Job job={job} />}
        </For>
      </ul>
      <Show when={STATES.some(hasMore)}>
        <footer>
          <small>Not every job is listed here.</small>
          <For each={STATES.filter(hasMore)}>
            {(state) => (
              <button type="button" class="quiet" onClick={() => props.onList(state)}>
                Show all {state}
              </button>
            )}
          </For>
        </footer>
      </Show>
    </>
  );
}
