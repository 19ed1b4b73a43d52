import { type Accessor, batch, createComputed, createSignal, onCleanup } from "solid-js";
import { address, reasonOf, request } from "../api/client";
import type { DiskEstimate, ProxyEstimate, ProxyOrder } from "../api/types";

export interface Estimator {
  /** The last figures stay until the next come, so that a dialog keeps still. */
  estimate: Accessor<ProxyEstimate | undefined>;
  /** Why there is none. */
  error: Accessor<string | undefined>;
  /** Whether the figures are those of an earlier order. */
  isStale: Accessor<boolean>;
  /** Asks again, and says whether the same would still be made, held up and replaced. */
  stillHolds: () => Promise<boolean>;
}

export const overfullDisk = (estimate?: ProxyEstimate): DiskEstimate | undefined =>
  estimate?.disks.find((disk) => disk.bytes > (disk.free_bytes ?? Infinity));

const gist = (estimate?: ProxyEstimate): string =>
  JSON.stringify(
    estimate && [estimate.jobs, estimate.waiting, estimate.warnings, !overfullDisk(estimate)],
  );

/** Follows an order. While there is none, it waits. */
export function createEstimator(order: Accessor<ProxyOrder | undefined>): Estimator {
  const [estimate, setEstimate] = createSignal<ProxyEstimate>();
  const [error, setError] = createSignal<string>();
  const [isStale, setStale] = createSignal(true);
  let asking = new AbortController();

  /** False if another order, or the dialog's closing, overtook it. */
  async function ask(wanted: ProxyOrder | undefined): Promise<boolean> {
    asking.abort();
    const { signal } = (asking = new AbortController());
    setStale(true);
    if (!wanted) return false;
    const settle = (answer?: ProxyEstimate, reason?: string): boolean => {
      if (signal.aborted) return false;
      batch(() => {
        setEstimate(answer);
        setError(reason);
        setStale(false);
      });
      return true;
    };
    const [headers, body] = [{ "Content-Type": "application/json" }, JSON.stringify(wanted)];
    return request(address("proxies/estimate"), { method: "POST", headers, body, signal })
      .then((response) => response.json() as Promise<ProxyEstimate>)
      .then(settle, (cause: unknown) => settle(undefined, reasonOf(cause)));
  }
  createComputed(() => void ask(order()));
  onCleanup(() => asking.abort());

  async function stillHolds(): Promise<boolean> {
    const shown = gist(estimate());
    return (await ask(order())) && gist(estimate()) === shown;
  }
  return { estimate, error, isStale, stillHolds };
}
