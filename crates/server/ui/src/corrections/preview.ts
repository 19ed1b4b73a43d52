import { type Accessor, batch, createComputed, createSignal, onCleanup } from "solid-js";
import { address, reasonOf, request } from "../api/client";
import type { CorrectedClip, CorrectionReport } from "../api/types";
import { queryInForce } from "../state/results";
import type { Correction } from "./actions";

/** Half a timecode is no timecode, and nobody wants to hear that at each key. */
const TYPING_PAUSE_MS = 250;

export interface Preview {
  /** The last rows stay until the next come, so that the dialog keeps still. */
  rows: Accessor<CorrectedClip[]>;
  /** Why no clip could take the correction. */
  error: Accessor<string | undefined>;
  /** Whether the rows and the error are those of an earlier correction. */
  isStale: Accessor<boolean>;
}

/** The server's dry run of a correction, for as long as the component lasts. */
export function createPreview(clips: number[], correction: Accessor<Correction>): Preview {
  const [rows, setRows] = createSignal<CorrectedClip[]>([]);
  const [error, setError] = createSignal<string>();
  const [isStale, setStale] = createSignal(true);
  const url = address("corrections", { q: queryInForce() });
  let pauseMs = 0;

  async function ask(wanted: Correction, signal: AbortSignal): Promise<void> {
    const body = JSON.stringify({ clips, correction: { ...wanted, dry_run: true } });
    const headers = { "Content-Type": "application/json" };
    const answer = await request(url, { method: "POST", headers, body, signal })
      .then((response) => response.json() as Promise<CorrectionReport>)
      .catch(reasonOf);
    if (signal.aborted) return;
    batch(() => {
      if (typeof answer !== "string") setRows(answer.clips);
      setError(typeof answer === "string" ? answer : undefined);
      setStale(false);
    });
  }
  createComputed(() => {
    const [wanted, asking] = [correction(), new AbortController()];
    const timer = setTimeout(() => void ask(wanted, asking.signal), pauseMs);
    pauseMs = TYPING_PAUSE_MS;
    setStale(true);
    onCleanup(() => {
      clearTimeout(timer);
      asking.abort();
    });
  });
  return { rows, error, isStale };
}
