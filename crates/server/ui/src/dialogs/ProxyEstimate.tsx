import { For, type JSX, Show } from "solid-js";
import type { ClipGroup, ProxyEstimate } from "../api/types";
import { Problem } from "../parts/Problem";
import { type Estimator, overfullDisk } from "../state/estimate";
import { bytes, count, fileName, joined, number, sentence } from "../text/format";

function inWords({ jobs, to_make, existing, disks, bytes: total }: ProxyEstimate): string {
  const free = disks.length === 1 ? (disks[0]?.free_bytes ?? null) : null;
  const all = count(jobs, "proxy", "proxies");
  const some = to_make
    ? `${all}: about ${bytes(total)} for the ${number(to_make)} not waiting`
    : all;
  return joined(
    jobs === 0 ? "Nothing to make" : to_make < jobs ? some : `About ${bytes(total)} for ${all}`,
    free !== null && `${bytes(free)} free`,
    disks.length > 1 && `on ${disks.length} disks`,
    existing && `${number(existing)} there already`,
  );
}

export function Estimate(props: { of: Estimator }): JSX.Element {
  const { estimate, error, isStale } = props.of;
  return (
    <div class="estimate" role="status" aria-label="Estimate" aria-busy={isStale()}>
      <Show when={estimate()} fallback={isStale() ? "Estimating…" : "There is no estimate."}>
        {(it) => (
          <>
            <span>{inWords(it())}</span>
            <Show when={it().example}>{(path) => <small>For example {path()}</small>}</Show>
            <Groups groups={it().warnings} fate="to check first" name={(proxy) => proxy} />
            <Groups groups={it().waiting} fate="will wait" name={fileName} />
            <Groups groups={it().left_out} fate="left out" name={fileName} />
          </>
        )}
      </Show>
      <Problem reason={error()} />
      <Show when={overfullDisk(estimate())}>
        {(disk) => (
          <p class="problem">
            {disk().folder} needs about {bytes(disk().bytes)} and has {bytes(disk().free_bytes)}{" "}
            free. Free some space, or choose another folder or a smaller size.
          </p>
        )}
      </Show>
    </div>
  );
}

/** A reason is worded as of one clip, so the first is named to stand for the rest. */
function Groups(props: {
  groups: ClipGroup[];
  fate: string;
  name: (example: string) => string;
}): JSX.Element {
  return (
    <For each={props.groups}>
      {({ clips, example, reason }) => (
        <p class="problem mild" title={example}>
          <b>
            {count(clips, "clip")} {props.fate}
          </b>
          {sentence(reason)}.
          <small>
            {props.name(example)}
            {clips > 1 && ` and ${number(clips - 1)} more`}
          </small>
        </p>
      )}
    </For>
  );
}
