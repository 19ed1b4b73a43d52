import { type Accessor, createEffect, createSignal, type JSX, onCleanup, Show } from "solid-js";
import { address, request } from "../api/client";
import type { DiskEstimate, ProxyEstimate, ProxyOrder } from "../api/types";
import { bytes, count, joined, number } from "../text/format";

/** Follows an order. The last figures stay until the next come, so that the dialog keeps still. */
export function createEstimate(order: Accessor<ProxyOrder>): {
  estimate: Accessor<ProxyEstimate | undefined>;
  isStale: Accessor<boolean>;
} {
  const [estimate, setEstimate] = createSignal<ProxyEstimate>();
  const [isStale, setStale] = createSignal(true);
  createEffect(() => {
    const [body, asking] = [JSON.stringify(order()), new AbortController()];
    const [headers, signal] = [{ "Content-Type": "application/json" }, asking.signal];
    const settle = (answer?: ProxyEstimate): void => {
      if (signal.aborted) return;
      setEstimate(answer);
      setStale(false);
    };
    onCleanup(() => asking.abort());
    setStale(true);
    request(address("proxies/estimate"), { method: "POST", headers, body, signal })
      .then((response) => response.json() as Promise<ProxyEstimate>)
      // Starting the batch gives the reason.
      .then(settle, () => settle());
  });
  return { estimate, isStale };
}

export const overfullDisk = (estimate?: ProxyEstimate): DiskEstimate | undefined =>
  estimate?.disks.find((disk) => disk.bytes > (disk.free_bytes ?? Infinity));

function inWords({ to_make, existing, disks, bytes: total }: ProxyEstimate): string {
  const free = disks.length === 1 ? (disks[0]?.free_bytes ?? null) : null;
  return joined(
    to_make ? `About ${bytes(total)} for ${count(to_make, "proxy", "proxies")}` : "Nothing to make",
    free !== null && `${bytes(free)} free`,
    disks.length > 1 && `on ${disks.length} disks`,
    existing && `${number(existing)} there already`,
  );
}

export function Estimate(props: {
  estimate: ProxyEstimate | undefined;
  isStale: boolean;
}): JSX.Element {
  return (
    <div class="estimate" role="status" aria-label="Estimate" aria-busy={props.isStale}>
      <Show
        when={props.estimate}
        fallback={props.isStale ? "Estimating…" : "There is no estimate."}
      >
        {(estimate) => <span>{inWords(estimate())}</span>}
      </Show>
      <Show when={props.estimate?.in_cards}>
        {(clips) => (
          <p class="problem mild">
            {count(clips(), "proxy", "proxies")} would be written in a camera card, and will be
            refused. Choose another folder, or allow it.
          </p>
        )}
      </Show>
      <Show when={overfullDisk(props.estimate)}>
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
