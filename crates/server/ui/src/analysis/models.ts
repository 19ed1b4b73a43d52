/** The models that analysis needs, and the work that waits for them. Only `install` fetches any. */

import { createEffect, createMemo, createSignal, on } from "solid-js";
import { get, send } from "../api/client";
import type { AddedAnalyses, AnalysisKind, ModelStatus } from "../api/types";
import { scan } from "../state/folders";
import { latestOnly, sleep } from "../state/latest";
import { setLayout } from "../state/layout";
import { sources } from "../state/library";
import { seekAgain } from "../state/momentRefresh";
import { refresh } from "../state/refresh";
import { attempt, say } from "../state/toasts";
import { count } from "../text/format";

const POLL_MS = 400;
const STORAGE_KEY = "work-for-models";

/** `null` is both. */
export type Only = AnalysisKind | null;

/** Some clips to analyse, or a source that is to analyse by itself. */
type Work = { order: { clips: number[]; q: string; only: Only } } | { sourceId: number };

const [models, setModels] = createSignal<ModelStatus>();
/** A download is long, so this outlasts a reload. */
const [waitingWork, setWaitingWork] = createSignal<Work[]>(
  JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]") as Work[],
);
export { models, waitingWork };
export const [isModelsDialogOpen, setModelsDialogOpen] = createSignal(false);

export function hasModels(only: Only = null, status = models()): boolean {
  return status !== undefined && (only ? status[only] : status.speech && status.pictures);
}
const onlyFor = (work: Work): Only => ("order" in work ? work.order.only : null);
const canDo = (work: Work): boolean => hasModels(onlyFor(work));

/** The model that all the waiting work needs, if one will do. */
function onlyNeeded(): Only {
  const [first = null, ...rest] = waitingWork().map(onlyFor);
  return rest.every((it) => it === first) ? first : null;
}

export async function reloadModels(): Promise<void> {
  const only = onlyNeeded();
  setModels(await get<ModelStatus>("models", only ? { only } : {}));
  if (models()!.installing) void poll();
}

/** While the server cannot be reached, the last that was heard stands and it tries again. */
const poll = latestOnly<void>(async () => {
  await sleep(POLL_MS);
  await reloadModels().catch(() => void poll());
});

async function start(work: Work): Promise<void> {
  if ("sourceId" in work) {
    // Its clips are queued at the end of a scan.
    const source = sources()?.find((it) => it.source?.id === work.sourceId);
    return source?.online ? scan([source.path]) : undefined;
  }
  const { jobs, existing } = (await (
    await send("POST", "analyses", work.order)
  ).json()) as AddedAnalyses;
  if (jobs > 0) setLayout("drawer", true);
  else
    say(
      existing > 0
        ? `${count(existing, "clip is", "clips are")} analysed or queued already.`
        : "There is nothing to analyse.",
    );
}

/** Starts it now or, if its models are lacking, offers them and starts it when they are there. */
export async function withModels(work: Work): Promise<void> {
  await reloadModels();
  if (canDo(work)) return start(work);
  setWaitingWork([...waitingWork(), work]);
  // For the size of what this work needs.
  await reloadModels();
  setModelsDialogOpen(true);
}

/** From a folder that has their files, or else by download. It goes on from where it stopped. */
export async function install(from: string | null): Promise<void> {
  await send("POST", "models/install", { from, only: onlyNeeded() });
  await reloadModels();
}

export async function stopInstalling(): Promise<void> {
  await send("DELETE", "models/install");
  await reloadModels();
}

/** Unless they are on their way, what was to follow is given up. */
export function closeModelsDialog(): void {
  if (!models()?.installing) setWaitingWork([]);
  setModelsDialogOpen(false);
  reloadModels().catch(() => {});
}

export function followModels(): void {
  // Another window may have started to install them.
  reloadModels().catch(() => {});
  createEffect(() => {
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(waitingWork()));
    } catch {
      // Too many clips to keep. They still wait for as long as the page lasts.
      sessionStorage.removeItem(STORAGE_KEY);
    }
  });
  // The search that is on screen may have been refused for want of it.
  const canSee = createMemo(() => models()?.pictures);
  createEffect(
    on(canSee, (_now, before) => {
      if (before !== false) return;
      seekAgain();
      void refresh();
    }),
  );
  createEffect(() => {
    const ready = waitingWork().filter(canDo);
    if (ready.length > 0) setWaitingWork(waitingWork().filter((it) => !ready.includes(it)));
    ready.forEach((work) => attempt(start(work)));
    if (hasModels() || (ready.length > 0 && waitingWork().length === 0)) setModelsDialogOpen(false);
  });
}
