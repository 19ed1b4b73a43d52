import { createEffect, createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { address, reasonOf, request } from "../api/client";
import type { ImportedRow, ImportReport } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { Tick } from "../parts/Tick";
import { chooseFile } from "../state/files";
import { latestOnly } from "../state/latest";
import { createPreference } from "../state/preferences";
import { filterFor, folder } from "../state/search";
import { attempt, say } from "../state/toasts";
import { DEFAULT_ENCODING, ENCODINGS } from "../text/encodings";
import { count, number } from "../text/format";
import { ImportTable } from "./ImportTable";

const FILTERS = {
  All: () => true,
  Changes: (row) => row.effects.length > 0,
  "No change": (row) => row.effects.length === 0 && row.error === null,
  Refused: (row) => row.error !== null,
} satisfies Record<string, (row: ImportedRow) => boolean>;
type Filter = keyof typeof FILTERS;

/** Read once, so that what is imported is what was shown, though the file be saved again. */
interface Sheet {
  name: string;
  bytes: Blob;
  /** Rows are matched within the open folder, which tells apart clips of one name. */
  within: { name: string; q: string };
}

interface Choices {
  encoding: string;
  no_selects: boolean;
}

export const [dryRun, setDryRun] = createSignal<Sheet>();

const [choices, remember] = createPreference<Choices>("import", {
  encoding: DEFAULT_ENCODING,
  no_selects: false,
});

async function post(sheet: Sheet, chosen: Choices, dry_run: boolean): Promise<ImportReport> {
  const parameters = { name: sheet.name, q: sheet.within.q, ...chosen, dry_run };
  const options = { method: "POST", body: sheet.bytes };
  const response = await request(address("imports/report", parameters), options);
  return response.json() as Promise<ImportReport>;
}

export function importSheet(): void {
  const choose = async (): Promise<void> => {
    const file = await chooseFile(".csv,.tsv,.txt,.ale");
    if (!file) return;
    const open = folder();
    const within = { name: open?.name ?? "the library", q: open ? filterFor(open) : "" };
    setDryRun({ name: file.name, bytes: new Blob([await file.arrayBuffer()]), within });
  };
  attempt(choose());
}

function sayWhatChanged({ rows, changed_clips }: ImportReport): void {
  const imported = count(rows.filter(FILTERS.Changes).length, "row");
  say(
    changed_clips > 0
      ? `Imported ${imported} into ${count(changed_clips, "clip")}. Ctrl+Z undoes it.`
      : "Nothing changed.",
  );
}

export function ImportDialog(props: { run: Sheet }): JSX.Element {
  const sheet = props.run;
  const [preview, setPreview] = createSignal<{ chosen: Choices; report?: ImportReport }>();
  const [problem, setProblem] = createSignal<string>();
  const [filter, setFilter] = createSignal<Filter>("All");
  const [isImporting, setImporting] = createSignal(false);
  const isOpen = (): boolean => dryRun() === sheet;
  const close = (): void => void (isOpen() && setDryRun(undefined));

  const refresh = latestOnly(async (chosen: Choices) => {
    setProblem(undefined);
    try {
      setPreview({ chosen, report: await post(sheet, chosen, true) });
    } catch (error) {
      setPreview({ chosen });
      setProblem(reasonOf(error));
    }
  });
  createEffect(() => refresh(choices()));

  const report = (): ImportReport | undefined => preview()?.report;
  const isStale = (): boolean => preview()?.chosen !== choices();
  const rowsOf = (name: Filter): ImportedRow[] => report()?.rows.filter(FILTERS[name]) ?? [];
  const shown = createMemo(() => rowsOf(filter()));
  const changing = createMemo(() => rowsOf("Changes").length);
  const hasSelects = createMemo(() =>
    report()?.rows.some((row) => row.effects.some(({ kind }) => kind === "select")),
  );
  const canImport = (): boolean => !isStale() && !isImporting() && changing() > 0;
  // It outlasts a refusal, which the chosen encoding may have caused.
  const sample = createMemo<string | null>((last) => report()?.encoding_sample ?? last, null);

  const confirm = async (): Promise<void> => {
    if (!canImport()) return;
    setImporting(true);
    setProblem(undefined);
    try {
      sayWhatChanged(await post(sheet, choices(), false));
      close();
    } catch (error) {
      if (!isOpen()) throw error;
      setProblem(reasonOf(error));
      setImporting(false);
    }
  };
  const confirmOnEnter = (event: KeyboardEvent): void => {
    // A key that is still held from the file chooser is no answer to the preview.
    if (event.key === "Enter" && !event.repeat) attempt(confirm());
  };

  return (
    <Dialog title={`Import ${sheet.name}`} class="import" onClose={close}>
      <header>
        <p role="status">
          <Show when={report()} fallback={isStale() ? "Reading the sheet…" : ""}>
            {number(rowsOf("All").length - rowsOf("Refused").length)} of{" "}
            {count(rowsOf("All").length, "row")} match a clip in {sheet.within.name}.
          </Show>
        </p>
        <div class="group" role="group" aria-label="Rows to show">
          <For each={Object.keys(FILTERS) as Filter[]}>
            {(name) => (
              <button
                type="button"
                class="quiet"
                aria-pressed={filter() === name}
                onClick={() => setFilter(name)}
              >
                {name} <small>{number(rowsOf(name).length)}</small>
              </button>
            )}
          </For>
        </div>
      </header>
      <Show when={sample() !== null}>
        <EncodingMenu sample={sample()!} />
      </Show>
      <div class="preview" aria-busy={isStale()} onKeyDown={confirmOnEnter}>
        {/* Each filter starts at its top, while another encoding keeps the place. */}
        <For each={[filter()]}>{() => <ImportTable rows={shown()} />}</For>
      </div>
      <Problem reason={problem()} />
      <footer>
        <small>Nothing has been changed yet.</small>
        <Show when={hasSelects() || choices().no_selects}>
          <Tick
            checked={!choices().no_selects}
            onChange={(isTicked) => remember({ no_selects: !isTicked })}
          >
            Make a select of a row that times part of a clip
          </Tick>
        </Show>
        {/* A button that became disabled would drop the focus. */}
        <button
          type="button"
          class="primary"
          aria-disabled={!canImport()}
          onClick={() => attempt(confirm())}
        >
          {changing() > 0 ? `Import ${count(changing(), "row")}` : "Nothing to import"}
        </button>
      </footer>
    </Dialog>
  );
}

function EncodingMenu(props: { sample: string }): JSX.Element {
  return (
    <div class="problem mild encoding">
      <span>
        This sheet does not say its encoding. Choose the one in which this reads right:{" "}
        <b>{props.sample}</b>
      </span>
      <select
        aria-label="Encoding"
        onChange={(event) => remember({ encoding: event.currentTarget.value })}
      >
        <For each={Object.entries(ENCODINGS)}>
          {([label, name]) => (
            <option value={label} selected={label === choices().encoding}>
              {name}
            </option>
          )}
        </For>
      </select>
    </div>
  );
}
