import { batch, createEffect, createSignal, on } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import { address, get } from "../api/client";
import type { About, Activity, Card, FolderInfo, Pulse, QueueStatus } from "../api/types";
import { latestOnly, sleep } from "./latest";

/** A minute of heartbeats. */
export const HISTORY_LENGTH = 300;
const REFRESH_GAP_MS = 400;

export const [isConnected, setConnected] = createSignal(true);
export const [about, setAbout] = createSignal<About>();
export const [sources, setSources] = createSignal<FolderInfo[]>();
export const [history, setHistory] = createSignal<Activity[]>([]);
/** Changes when the library does, but only a few times a second. */
export const [revision, setRevision] = createSignal(0);
/** The volumes that look like camera cards. This and the next are unknown until the first heartbeat. */
export const [cards, setCards] = createSignal<Card[] | undefined>(undefined, {
  equals: (a, b) => JSON.stringify(a) === JSON.stringify(b),
});
/** The number of the newest report, or 0. */
export const [lastReport, setLastReport] = createSignal<number>();
export const [queue, setQueue] = createStore<QueueStatus>({
  paused: false,
  pause_reason: null,
  running: 0,
  waiting: 0,
  held: 0,
  waiting_on_farm: 0,
  running_on_farm: 0,
  failed: 0,
  cancelled: 0,
  done: 0,
  jobs: [],
  farm: null,
});

const announce = latestOnly<number>(async (latest) => {
  if (latest <= revision()) return;
  setRevision(latest);
  await sleep(REFRESH_GAP_MS);
});

/** For the user's own change, which must not wait for a heartbeat. */
export const announceNow = (latest: number): unknown => setRevision(Math.max(latest, revision()));

function receive(event: MessageEvent<string>): void {
  const pulse = JSON.parse(event.data) as Pulse;
  batch(() => {
    setConnected(true);
    setQueue(reconcile(pulse.queue));
    setCards(pulse.cards);
    setLastReport(pulse.last_report ?? 0);
    setHistory((past) => [...past.slice(1 - HISTORY_LENGTH), pulse.activity]);
  });
  announce(pulse.revision);
}

/**
 * An offload's copies have one name on several drives. Cards that took turns at one path have one
 * name too, and often one label.
 */
function toldApart(info: FolderInfo, _at: number, all: FolderInfo[]): FolderInfo {
  const twins = all.filter((it) => it.path === info.path).map((it) => it.source!);
  const { id, drive } = info.source!;
  if (twins.length === 1) {
    const hasNamesake = all.some((it) => it.name === info.name && it.source!.drive !== drive);
    return hasNamesake ? { ...info, name: `${info.name} (${drive})` } : info;
  }
  const hasOwnLabel = twins.filter((it) => it.drive === drive).length === 1;
  const turn = twins.filter((it) => it.id <= id).length;
  return { ...info, name: `${info.name} (${hasOwnLabel ? drive : turn})` };
}

/** Whether a source's drive is away. Another may have its path by now. */
export const isSourceAway = (id: number): boolean =>
  sources()?.find((it) => it.source?.id === id)?.online === false;

export async function reloadSources(): Promise<void> {
  setSources((await get<FolderInfo[]>("sources")).map(toldApart));
}

export function listenForPulse(): void {
  let events: EventSource | undefined;
  // A browser allows six connections to a server, which hidden tabs must not use up.
  const connect = (): void => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource(address("events"));
    events.addEventListener("message", receive);
    events.addEventListener("error", () => setConnected(false));
  };
  document.addEventListener("visibilitychange", connect);
  connect();

  const loadSources = latestOnly<number>(reloadSources);
  // The page has usually fetched them before it starts.
  createEffect(on(revision, loadSources, { defer: sources() !== undefined }));
  get<About>("about").then(setAbout, () => {});
}
