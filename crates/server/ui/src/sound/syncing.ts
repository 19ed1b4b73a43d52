/** Starting a sync, and saying how it ended. */

import { batch, createSignal } from "solid-js";
import { get, send } from "../api/client";
import type { ClipInfo, JobInfo, SyncBy } from "../api/types";
import { listToHold } from "../log/saving";
import { sleep } from "../state/latest";
import { history, queue } from "../state/library";
import { goTo, showView } from "../state/navigation";
import { queryInForce } from "../state/results";
import { type Folder, folder } from "../state/search";
import { focused, selected } from "../state/selection";
import { attempt, say } from "../state/toasts";
import { nameOf, sentence } from "../text/format";
import { offsetText } from "../text/sound";

const POLL_MS = 100;

/** What was open and selected when a sync was asked for. */
export interface SyncSubject {
  folder: Folder | undefined;
  clips: number[];
  /** The cursor's, among those. */
  clip: ClipInfo | undefined;
  /** Says which copies of those are meant. */
  q: string;
}

export interface SyncOrder {
  clips: number[];
  q: string;
  by: SyncBy | null;
  force: boolean;
}

/** What the dialog is open for. */
export const [syncing, setSyncing] = createSignal<SyncSubject>();

export function askToSync(): void {
  setSyncing({
    folder: folder(),
    clips: [...selected()],
    clip: focused()?.clip,
    q: queryInForce(),
  });
}

export function askToSyncFolder(open: Folder): void {
  setSyncing({ folder: open, clips: [], clip: undefined, q: "" });
}

const syncJobs = (): JobInfo[] => queue.jobs.filter((job) => job.kind === "sync");

/** The one that is running or, failing that, waiting. */
export const activeSync = (): JobInfo | undefined =>
  syncJobs().find((job) => job.state === "running") ??
  syncJobs().find((job) => job.state === "waiting");

async function nextHeartbeat(): Promise<void> {
  for (const before = history(); history() === before;) await sleep(POLL_MS);
}

/** Gives the newest sync, once none is left to do. */
async function lastToEnd(): Promise<JobInfo | undefined> {
  // The first may have been on its way before the job was added.
  await nextHeartbeat();
  do await nextHeartbeat();
  while (activeSync());
  return syncJobs().toSorted((a, b) => b.id - a.id)[0];
}

function report(job: JobInfo | undefined): void {
  if (!job?.messages[0] || job.state === "cancelled") return;
  const more = job.messages.length > 1 ? " The queue (Q) says more." : "";
  say(`${sentence(job.messages[0])}.${more}`, job.state === "failed");
}

/** Clips that are held stay in the list, though it be of those that are not synced. */
export async function startSync(order: SyncOrder, areHeld: boolean): Promise<void> {
  await send("POST", "syncs", order, areHeld ? listToHold() : {});
  attempt(lastToEnd().then(report));
}

export const showResultsIn = (open: Folder | undefined, text: string): void =>
  batch(() => {
    goTo(open, text);
    showView("sync");
  });

/** Lines one picture up with one take by their sound. If no match is heard, the picture is as it was. */
export async function matchWaveforms(picture: ClipInfo, take: ClipInfo): Promise<void> {
  const order: SyncOrder = { clips: [picture.id!, take.id!], q: "", by: "waveform", force: true };
  const sayWhatCame = async (job: JobInfo | undefined): Promise<void> => {
    if (job?.state !== "done") return report(job);
    const pair = (await get<ClipInfo>(`clips/${picture.id}`)).synced_sound;
    const [name, takeName] = [picture, take].map(nameOf);
    if (pair?.id === take.id && pair.certainty === "confirmed")
      say(`${name} matches ${takeName} at ${offsetText(pair.offset_s)}.`);
    else say(`No match was heard between ${name} and ${takeName}. Try an offset.`, true);
  };
  await send("POST", "syncs", order, listToHold());
  say(queue.paused ? "They are compared when the queue is resumed." : "Comparing their sound…");
  attempt(lastToEnd().then(sayWhatCame));
}
