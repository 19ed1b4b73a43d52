import { createEffect, createSignal, For, type JSX, on, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { get, reasonOf } from "../api/client";
import type { Report } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { lastReport } from "../state/library";
import { attempt } from "../state/toasts";
import { joined, localTime } from "../text/format";
import { openReport, savePage, setOpenReport } from "./actions";
import { ReportDetails } from "./ReportDetails";
import { TONE_ICONS } from "./Verdict";
import { verdicts } from "./arrivals";
import { headlineOf, subjectOf } from "./words";

const PAGE_SIZE = 30;

export function ReportsDialog(): JSX.Element {
  const [reports, setReports] = createSignal<Report[]>();
  const [hasOlder, setHasOlder] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();

  /** A report never changes, so one that is listed keeps its place and the focus. */
  async function load(from?: number): Promise<void> {
    const some = await get<Report[]>("reports", { limit: PAGE_SIZE, ...(from && { from }) });
    const known = reports() ?? [];
    if (from || known.length === 0) setHasOlder(some.length === PAGE_SIZE && some.at(-1)!.id > 1);
    const fresh = some.filter(({ id }) => !known.some((it) => it.id === id));
    setReports([...known, ...fresh].sort((a, b) => b.id - a.id));
    setProblem(undefined);
    // Or a report that ends would take the place of the one that is being read.
    setOpenReport((open) => open && { id: open.id ?? some[0]?.id });
  }
  const fail = (error: unknown): void => void setProblem(reasonOf(error));
  createEffect(on(lastReport, () => load().catch(fail)));

  const shown = (): Report | undefined =>
    [...verdicts(), ...(reports() ?? [])].find((it) => it.id === openReport()?.id);
  return (
    <Dialog title="Reports" class="reports" onClose={() => setOpenReport(undefined)}>
      <Show when={reports()?.length === 0}>
        <p class="hint">Each offload and verification leaves a report here.</p>
      </Show>
      <Show when={reports()?.length}>
        <div class="split">
          <nav aria-label="All reports">
            <For each={reports()}>{(report) => <Entry report={report} />}</For>
            <Show when={hasOlder()}>
              <button
                type="button"
                class="quiet"
                onClick={() => load(reports()!.at(-1)!.id - 1).catch(fail)}
              >
                Show older
              </button>
            </Show>
          </nav>
          <Show when={shown()} keyed>
            {(report) => <ReportDetails report={report} />}
          </Show>
        </div>
        <footer>
          <small>The page is one file, to keep with the footage or send on.</small>
          <button type="button" disabled={!shown()} onClick={() => attempt(savePage(shown()!))}>
            Save as HTML
          </button>
        </footer>
      </Show>
      <Problem reason={problem()} />
    </Dialog>
  );
}

function Entry(props: { report: Report }): JSX.Element {
  const { id, at } = props.report;
  const { tone, words } = headlineOf(props.report);
  return (
    <button
      type="button"
      class="entry"
      data-tone={tone}
      title={subjectOf(props.report)}
      aria-pressed={openReport()?.id === id}
      onClick={() => setOpenReport({ id })}
    >
      <Dynamic component={TONE_ICONS[tone]} />
      <span>
        <b>{subjectOf(props.report)}</b>
        <small>{joined(words, localTime(at).slice(0, -3))}</small>
      </span>
    </button>
  );
}
