/** Cards take turns at one path under one name, and a verdict must not pass for the next one's. */

import { createStore } from "solid-js/store";
import type { Report } from "../api/types";
import { cards } from "../state/library";

/** A job that was waiting may start before its card is noticed. */
const NOTICING_S = 3;

/** By path, the number of the newest report when a card was last offloaded from there. */
const [reusedAfter, setReusedAfter] = createStore<Record<string, number>>({});

export function noteReuse(path: string, after: number): void {
  setReusedAfter(path, Math.max(after, reusedAfter[path] ?? 0));
}

export function mayBeOfEarlierCard(report: Report): boolean {
  if (report.kind !== "offload") return false;
  const card = cards()?.find((it) => it.path === report.source);
  // A card can be swapped while its copies are still being read back.
  const swappableMs = Date.parse(report.at) - Math.max(0, report.seconds - NOTICING_S) * 1000;
  const isNewCard = card !== undefined && card.noticed_ms > swappableMs;
  return isNewCard || report.id <= (reusedAfter[report.source] ?? 0);
}
