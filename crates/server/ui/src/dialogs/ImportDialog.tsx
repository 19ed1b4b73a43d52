import { createSignal, For, type JSX, Show } from "solid-js";
import { address, request } from "../api/client";
import type { ImportedRow } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { chooseFile } from "../state/files";
import { filterFor, folder } from "../state/search";
import { attempt, say } from "../state/toasts";
import { count, number } from "../text/format";

const MOST_ROWS_SHOWN = 200;

interface DryRun {
  file: File;
  rows: ImportedRow[];
}

export const [dryRun, setDryRun] = createSignal<DryRun>();

/** Rows are matched within the open folder, which tells apart clips of one name. */
async function post(file: File, dry_run: boolean): Promise<ImportedRow[]> {
  const url = address("imports", {
    name: file.name,
    q: folder() ? filterFor(folder()!) : "",
    dry_run,
  });
  return (await request(url, { method: "POST", body: file })).json() as Promise<ImportedRow[]>;
}

export function importSheet(): void {
  const choose = async (): Promise<void> => {
    const file = await chooseFile(".csv,.tsv,.txt,.ale");
    if (file) setDryRun({ file, rows: await post(file, true) });
  };
  attempt(choose());
}

export function ImportDialog(props: { run: DryRun }): JSX.Element {
  const { file, rows } = props.run;
  const unmatched = rows.filter((row) => row.error !== null);
  const matched = rows.length - unmatched.length;
  const confirm = async (): Promise<void> => {
    await post(file, false);
    setDryRun(undefined);
    say(`Imported ${count(matched, "row")}. Ctrl+Z undoes it.`);
  };
  return (
    <Dialog title={`Import ${file.name}`} class="export" onClose={() => setDryRun(undefined)}>
      <p>
        {number(matched)} of {count(rows.length, "row")} match a clip in{" "}
        {folder()?.name ?? "the library"}.
      </p>
      <Show when={unmatched.length > 0}>
        <ul class="problem mild findings" aria-label="Unmatched rows">
          <For each={unmatched.slice(0, MOST_ROWS_SHOWN)}>
            {(row) => <li>{`Line ${row.line}, ${row.label}: ${row.error}`}</li>}
          </For>
        </ul>
      </Show>
      <footer>
        <small>Nothing has been changed yet.</small>
        <button
          type="button"
          class="primary"
          disabled={!matched}
          onClick={() => attempt(confirm())}
        >
          Import {count(matched, "row")}
        </button>
      </footer>
    </Dialog>
  );
}
