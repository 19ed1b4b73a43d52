import X from "lucide-solid/icons/x";
import { createEffect, For, type JSX, on, Show } from "solid-js";
import { IconButton } from "../parts/IconButton";
import { count } from "../text/format";
import { setOpenReport } from "./actions";
import { Verdict } from "./Verdict";
import { dismissVerdict, verdicts } from "./arrivals";
import { headlineOf, subjectOf } from "./words";

/** A new one goes on top, so that none moves from under the pointer. */
export function Verdicts(): JSX.Element {
  let list!: HTMLDivElement;
  const bad = (): number => verdicts().filter((it) => headlineOf(it).tone === "bad").length;
  createEffect(
    on(verdicts, (now, before) => now.length > (before?.length ?? 0) && list.scrollTo({ top: 0 })),
  );
  return (
    <section class="verdicts" aria-label="Verdicts">
      {/* Some may be scrolled out of sight. */}
      <Show when={verdicts().length > 1}>
        <header>
          {count(verdicts().length, "verdict")}, the newest first
          <Show when={bad() > 0}>
            <em class="damaged">{count(bad(), "needs", "need")} attention</em>
          </Show>
        </header>
      </Show>
      <div ref={list} aria-live="assertive">
        <For each={verdicts()}>
          {(report) => (
            <Verdict report={report}>
              <button type="button" onClick={() => setOpenReport({ id: report.id })}>
                Details…
              </button>
              <IconButton
                icon={X}
                label={`Dismiss the verdict on ${subjectOf(report)}`}
                onClick={() => dismissVerdict(report.id)}
              />
            </Verdict>
          )}
        </For>
      </div>
    </section>
  );
}
