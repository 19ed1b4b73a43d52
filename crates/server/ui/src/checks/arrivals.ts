/** The reports that have come while the page was open, until each is dismissed. */

import { createEffect, createSignal, on } from "solid-js";
import { get } from "../api/client";
import type { Report } from "../api/types";
import { latestOnly, sleep } from "../state/latest";
import { cards, lastReport } from "../state/library";

const MOST_AT_ONCE = 100;
const RETRY_MS = 1000;

/** The newest first. */
const [verdicts, setVerdicts] = createSignal<Report[]>([]);
export { verdicts };
/** By path, the number of the newest report when a card was last mounted or offloaded there. */
const [reusedAfter, setReusedAfter] = createSignal<Record<string, number>>({});

export const dismissVerdict = (id: number): void =>
  void setVerdicts(verdicts().filter((it) => it.id !== id));

function noteReuse(path: string, after: number): void {
  setReusedAfter((all) => ({ ...all, [path]: Math.max(after, all[path] ?? 0) }));
}

/** Cards take turns at one path under one name, so a verdict must not pass for the next one's. */
export const mayBeOfEarlierCard = (report: Report): boolean =>
  report.kind === "offload" && report.id <= (reusedAfter()[report.source] ?? 0);

/** A hidden tab hears nothing, so there can be any number. */
async function reportsBetween(after: number, last: number): Promise<Report[]> {
  const found: Report[] = [];
  for (let from = last; from > after;) {
    const limit = Math.min(MOST_AT_ONCE, from - after);
    const some = await get<Report[]>("reports", { from, limit });
    found.push(...some.filter((it) => it.id > after));
    from = (some.at(-1)?.id ?? 0) - 1;
  }
  return found;
}

export function followReports(): void {
  let seen: number | undefined;
  const load = latestOnly<void>(async () => {
    const last = lastReport();
    if (last === undefined) return;
    // What the first heartbeat knows of is old.
    seen ??= last;
    try {
      const fresh = await reportsBetween(seen, last);
      for (const it of fresh) if (it.kind === "offload") noteReuse(it.source, it.id - 1);
      setVerdicts([...fresh, ...verdicts()]);
      seen = last;
    } catch {
      await sleep(RETRY_MS);
      void load();
    }
  });
  createEffect(on(lastReport, () => load()));
  createEffect(
    on(cards, (now, before) => {
      for (const { path } of now ?? [])
        if (before?.every((it) => it.path !== path)) noteReuse(path, lastReport() ?? 0);
    }),
  );
}
