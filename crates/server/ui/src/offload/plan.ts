/** What an offload would do, kept up with the choices that are being made. */

import { type Accessor, batch, createComputed, createSignal, on, onCleanup } from "solid-js";
import { get, reasonOf, send } from "../api/client";
import type { CopyPreview, OffloadPreview } from "../api/types";
import { cards } from "../state/library";

/** Each preview lists the whole card, which is too much to do for every letter of a name. */
const SETTLE_MS = 200;

export interface Route {
  source: string;
  destinations: string[];
  name: string | null;
}

export interface PlannedCopy extends CopyPreview {
  destination: string;
  /** Why its destination cannot be opened, where the server would make that afresh. */
  fault: string | undefined;
}

export interface Plan extends OffloadPreview {
  copies: PlannedCopy[];
}

export interface Planner {
  /** The last stays until the next comes, so that the dialog keeps still. */
  plan: Accessor<Plan | undefined>;
  /** Why there is none. */
  error: Accessor<string | undefined>;
  isStale: Accessor<boolean>;
  /** Asks again, and says whether all that was shown still holds. */
  stillHolds: () => Promise<boolean>;
}

export const lacksRoom = (plan: Plan, copy: PlannedCopy): boolean =>
  plan.size_bytes > (copy.free_bytes ?? Infinity);

const gist = (plan?: Plan): string =>
  JSON.stringify(
    plan && {
      ...plan,
      copies: plan.copies.map((it) => ({ ...it, free_bytes: lacksRoom(plan, it) })),
    },
  );

/** A remembered folder of a drive that is unplugged must not be made on the disk under its mount point. */
const faultOf = (path: string): Promise<string | undefined> =>
  get("browse", { path }).then(() => undefined, reasonOf);

/** It leaves `drives` out, so that `required_drives` is the usual number. */
async function planFor(route: Route): Promise<Plan> {
  const [response, faults] = await Promise.all([
    send("POST", "offloads/preview", route),
    Promise.all(route.destinations.map(faultOf)),
  ]);
  const preview = (await response.json()) as OffloadPreview;
  const copies = preview.copies.map((copy, at) => ({
    ...copy,
    destination: route.destinations[at]!,
    fault: copy.absence ? undefined : faults[at],
  }));
  return { ...preview, copies };
}

export function createPlanner(route: Accessor<Route | undefined>): Planner {
  const [plan, setPlan] = createSignal<Plan>();
  const [error, setError] = createSignal<string>();
  const [isStale, setStale] = createSignal(true);
  let turn = 0;
  let timer: number | undefined;

  function overtake(): number {
    clearTimeout(timer);
    setStale(true);
    return ++turn;
  }

  /** False if another route, or the dialog's closing, overtook it. */
  async function ask(): Promise<boolean> {
    const [own, wanted] = [overtake(), route()];
    const answer = wanted && (await planFor(wanted).catch(reasonOf));
    if (own !== turn) return false;
    batch(() => {
      setPlan(typeof answer === "string" ? undefined : answer);
      setError(typeof answer === "string" ? answer : undefined);
      setStale(false);
    });
    return true;
  }

  createComputed(
    on([route, cards], () => {
      overtake();
      timer = setTimeout(ask, plan() || error() ? SETTLE_MS : 0);
    }),
  );
  onCleanup(overtake);

  async function stillHolds(): Promise<boolean> {
    const shown = gist(plan());
    return (await ask()) && gist(plan()) === shown;
  }
  return { plan, error, isStale, stillHolds };
}
