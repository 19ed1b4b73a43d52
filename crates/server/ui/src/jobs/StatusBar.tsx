import CardSim from "lucide-solid/icons/card-sim";
import ClipboardList from "lucide-solid/icons/clipboard-list";
import Keyboard from "lucide-solid/icons/keyboard";
import ListVideo from "lucide-solid/icons/list-video";
import LoaderCircle from "lucide-solid/icons/loader-circle";
import Shield from "lucide-solid/icons/shield";
import X from "lucide-solid/icons/x";
import { type JSX, Show } from "solid-js";
import { ModelsStatus } from "../analysis/ModelsStatus";
import { send } from "../api/client";
import type { JobInfo, JobKind } from "../api/types";
import { setOpenReport } from "../checks/actions";
import { askToOffload } from "../offload/actions";
import { IconButton } from "../parts/IconButton";
import { layout, setLayout, toggle } from "../state/layout";
import { queue } from "../state/library";
import { attempt } from "../state/toasts";
import { count, number } from "../text/format";
import { Tally } from "./Tally";
import { progressText } from "./words";

/** What a scan goes on to when it has found something new, by its unit. */
const AFTER_FILES: Record<string, string> = {
  comparisons: "Comparing copies in",
  thumbnails: "Thumbnails for",
};

/** What the jobs that are left are called, if they are all of one kind. */
const KIND_NAMES: [JobKind, one: string, several?: string][] = [
  ["proxy", "proxy", "proxies"],
  ["analysis", "analysis", "analyses"],
  ["sync", "sync"],
  ["offload", "offload"],
  ["verify", "verification"],
];

export function StatusBar(): JSX.Element {
  // A watched source's scans come and go all day, and show only when they have something to do.
  const scan = () =>
    queue.jobs.find(
      (job) =>
        job.kind === "scan" &&
        job.state === "running" &&
        (!job.automatic || job.unit in AFTER_FILES),
    );
  const running = (kind: JobKind) =>
    queue.jobs.find((job) => job.kind === kind && job.state === "running");
  const left = (): number => queue.running + queue.waiting;
  const areAll = (wanted: JobKind): boolean =>
    queue.jobs.every(
      ({ kind, state }) =>
        [wanted, "scan"].includes(kind) || !["running", "waiting"].includes(state),
    );
  const leftWords = (): string => {
    const [, one = "job", several] = KIND_NAMES.find(([kind]) => areAll(kind)) ?? [];
    return count(left(), one, several);
  };
  const failed = (): number =>
    queue.failed + queue.jobs.filter((job) => job.kind === "scan" && job.state === "failed").length;
  return (
    <footer class="status">
      <Tally />
      <ModelsStatus />
      <Show when={scan()}>{(job) => <Scanning job={job()} />}</Show>
      <Show when={!queue.paused && (running("offload") ?? running("verify"))}>
        {(job) => <Checking job={job()} />}
      </Show>
      <button
        type="button"
        class="quiet"
        title="Queue and activity (Q)"
        aria-pressed={layout.drawer}
        onClick={() => toggle("drawer")}
      >
        <Show when={left() > queue.held && !queue.paused} fallback={<ListVideo />}>
          <LoaderCircle class="spin" />
        </Show>
        {left() > 0
          ? `${leftWords()} ${queue.paused ? "paused" : left() > queue.held ? "to go" : "waiting for a drive"}`
          : "Queue"}
        <Show when={failed() > 0}>
          <em class="unreadable">{number(failed())} failed</em>
        </Show>
      </button>
      <button
        type="button"
        class="quiet"
        title="Offload a card or folder (O)"
        aria-label="Offload"
        onClick={askToOffload}
      >
        <CardSim /> <span class="roomy">Offload</span>
      </button>
      <button
        type="button"
        class="quiet"
        title="What would be lost if a drive died"
        aria-label="Safety"
        onClick={() => setLayout("dialog", "safety")}
      >
        <Shield /> <span class="roomy">Safety</span>
      </button>
      <button
        type="button"
        class="quiet"
        title="Reports of offloads and verifications"
        aria-label="Reports"
        onClick={() => setOpenReport({})}
      >
        <ClipboardList /> <span class="roomy">Reports</span>
      </button>
      <IconButton
        icon={Keyboard}
        label="Keys"
        keys="?"
        onClick={() => setLayout("dialog", "keys")}
      />
    </footer>
  );
}

/** It has no button to cancel, which a stray click must not do to a card. */
function Checking(props: { job: JobInfo }): JSX.Element {
  const failures = (): number =>
    queue.jobs.flatMap((job) => job.destinations).filter((it) => it.failure).length;
  return (
    <div class="scanning checking">
      <span>{`${props.job.kind === "offload" ? "Offloading" : "Verifying"} ${props.job.name}`}</span>
      <progress value={props.job.share ?? 0} />
      <span class="roomy">{progressText(props.job)}</span>
      <Show when={failures() > 0}>
        <em class="damaged">{count(failures(), "destination")} failed</em>
      </Show>
    </div>
  );
}

function Scanning(props: { job: JobInfo }): JSX.Element {
  return (
    <div class="scanning" aria-label="Scan">
      <span>{`${AFTER_FILES[props.job.unit] ?? "Scanning"} ${props.job.name}`}</span>
      <Show when={props.job.share !== null} fallback={<LoaderCircle class="spin" />}>
        <progress value={props.job.share ?? 0} />
      </Show>
      <span class="roomy">{progressText(props.job)}</span>
      <IconButton
        icon={X}
        label="Cancel the scan"
        onClick={() => attempt(send("POST", `jobs/${props.job.id}/cancel`))}
      />
    </div>
  );
}
