/** The reports that have come while the page was open, until each is dismissed. */

import { createEffect, createSignal, on } from "solid-js";
import { get } from "../api/client";
import type { OffloadReport, Report } from "../api/types";
import { latestOnly, sleep } from "../state/latest";
import { lastReport } from "../state/library";
import { noteReuse } from "./reuse";

const MOST_AT_ONCE = 100;
const RETRY_MS = 1000;

/** The newest first. */
const [verdicts, setVerdicts] = createSignal<Report[]>([]);
export { verdicts };

export const dismissVerdict = (id: number): void =>
  void setVerdicts(verdicts().filter((it) => it.id !== id));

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

const foldersOf = (report: OffloadReport): string =>
  JSON.stringify([report.source, ...report.copies.map((it) => it.folder)]);

/** Whether it is a later try of an offload that had not ended well. */
const mends = (later: Report, earlier: Report): boolean =>
  later.kind === "offload" &&
  earlier.kind === "offload" &&
  !earlier.safe &&
  foldersOf(later) === foldersOf(earlier);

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
      setVerdicts([...fresh, ...verdicts().filter((old) => !fresh.some((it) => mends(it, old)))]);
      seen = last;
    } catch {
      await sleep(RETRY_MS);
      void load();
    }
  });
  createEffect(on(lastReport, () => load()));
}
