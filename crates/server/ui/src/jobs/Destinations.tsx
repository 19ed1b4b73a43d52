import { Index, type JSX, Show } from "solid-js";
import type { DestinationInfo } from "../api/types";
import { Name } from "../parts/Name";
import { queue } from "../state/library";
import { bytes, joined, length, sentence } from "../text/format";

/** Whether a copy is whole is for the verdict to say, so this stops at "read back". */
function paceOf(it: DestinationInfo): string {
  if (it.failure) return "Failed";
  if (it.total_bytes > 0 && it.checked_bytes >= it.total_bytes) return "Read back";
  if (queue.paused) return "Paused";
  return joined(
    it.speed && `${bytes(it.speed)}/s`,
    it.seconds_left && `${length(it.seconds_left)} left`,
  );
}

/** How far an offload has got with each of its copies. */
export function Destinations(props: { destinations: DestinationInfo[] }): JSX.Element {
  return (
    <Index each={props.destinations}>
      {(it) => (
        <div
          class="job-copy"
          role="group"
          aria-label={it().folder}
          classList={{ failed: it().failure !== null }}
        >
          <span title={it().folder}>
            <Name text={it().folder} />
          </span>
          <Stage name="written" doneBytes={it().copied_bytes} totalBytes={it().total_bytes} />
          <Stage name="verified" doneBytes={it().checked_bytes} totalBytes={it().total_bytes} />
          <span title="The speed is that of writing and reading back together">{paceOf(it())}</span>
          <Show when={it().failure}>{(failure) => <p>{sentence(failure())}.</p>}</Show>
        </div>
      )}
    </Index>
  );
}

function Stage(props: { name: string; doneBytes: number; totalBytes: number }): JSX.Element {
  return (
    <label>
      <span>{`${bytes(props.doneBytes)} of ${bytes(props.totalBytes)} ${props.name}`}</span>
      <progress value={props.totalBytes > 0 ? props.doneBytes / props.totalBytes : 0} />
    </label>
  );
}
