import RotateCcw from "lucide-solid/icons/rotate-ccw";
import X from "lucide-solid/icons/x";
import { For, Index, type JSX, Match, Show, Switch } from "solid-js";
import { send } from "../api/client";
import type { JobInfo } from "../api/types";
import { PRESETS } from "../dialogs/ProxyDialog";
import { IconButton } from "../parts/IconButton";
import { queue } from "../state/library";
import { attempt } from "../state/toasts";
import { capitalised, joined, number, sentence } from "../text/format";
import { progressText } from "./words";

const STATES = ["running", "waiting", "failed", "cancelled", "done"] as const;
const act = (path: string) => () => attempt(send("POST", path));

export function QueueView(): JSX.Element {
  const has = (...states: string[]): boolean =>
    queue.jobs.some((job) => states.includes(job.state));
  const hidden = (): number =>
    STATES.reduce((sum, state) => sum + queue[state], 0) -
    queue.jobs.filter((job) => job.kind === "proxy").length;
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
      <ul>
        <For
          each={queue.jobs}
          fallback={
            <li class="hint">Nothing is queued. Select clips and press P to make proxies.</li>
          }
        >
          {(job) => <Job job={job} />}
        </For>
        <Show when={hidden() > 0}>
          <li class="hint">and {number(hidden())} more</li>
        </Show>
      </ul>
    </section>
  );
}

function Job(props: { job: JobInfo }): JSX.Element {
  const job = props.job;
  const words = (): string =>
    job.state !== "running"
      ? capitalised(job.state)
      : job.kind === "proxy" && queue.paused
        ? "Paused"
        : progressText(job);
  return (
    <li class="job" data-state={job.state}>
      <b>{job.name}</b>
      <small>{job.preset ? PRESETS[job.preset].name : "Scan"}</small>
      <progress value={job.state === "done" ? 1 : (job.share ?? 0)} />
      <span>{words()}</span>
      <Switch>
        <Match when={job.state === "running" || job.state === "waiting"}>
          <IconButton
            icon={X}
            label={`Cancel ${job.name}`}
            onClick={act(`jobs/${job.id}/cancel`)}
          />
        </Match>
        <Match when={job.state !== "done"}>
          <IconButton
            icon={RotateCcw}
            label={`Retry ${job.name}`}
            onClick={act(`jobs/${job.id}/retry`)}
          />
        </Match>
      </Switch>
      <Index each={job.messages}>{(message) => <p>{sentence(message())}.</p>}</Index>
    </li>
  );
}
