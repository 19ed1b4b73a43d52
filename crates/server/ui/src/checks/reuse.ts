/** Cards take turns at one path under one name, and a verdict must not pass for the next one's. */

import { createEffect, on } from "solid-js";
import { createStore } from "solid-js/store";
import type { Place, Report } from "../api/types";
import { cards, lastReport } from "../state/library";

/** By path, the number of the newest report when a card was last mounted or offloaded there. */
const [reusedAfter, setReusedAfter] = createStore<Record<string, number>>({});
/** By path, when the card before the last was taken out. */
const [replacedAtMs, setReplacedAtMs] = createStore<Record<string, number>>({});

export function noteReuse(path: string, after: number): void {
  setReusedAfter(path, Math.max(after, reusedAfter[path] ?? 0));
}

export function mayBeOfEarlierCard(report: Report): boolean {
  if (report.kind !== "offload") return false;
  // A card can be swapped while its copies are still being read back.
  const startedMs = Date.parse(report.at) - report.seconds * 1000;
  const { id, source } = report;
  return id <= (reusedAfter[source] ?? 0) || startedMs < (replacedAtMs[source] ?? 0);
}

const onlyIn = (some: Place[], others: Place[]): string[] =>
  some.map((it) => it.path).filter((path) => others.every((it) => it.path !== path));

export function followReuse(): void {
  const goneAtMs = new Map<string, number>();
  createEffect(
    on(cards, (now, before) => {
      if (!now || !before) return;
      for (const path of onlyIn(before, now)) goneAtMs.set(path, Date.now());
      for (const path of onlyIn(now, before)) {
        noteReuse(path, lastReport() ?? 0);
        setReplacedAtMs(path, goneAtMs.get(path) ?? 0);
      }
    }),
  );
}
