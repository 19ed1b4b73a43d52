import { createSignal, For, type JSX, Show } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { Export } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { download } from "../state/files";
import { setLayout } from "../state/layout";
import { fetchIds, folder, queryInForce, total } from "../state/results";
import { selected } from "../state/selection";
import { say } from "../state/toasts";
import { count } from "../text/format";

const MOST_WARNINGS_SHOWN = 50;
const FORMATS = {
  fcpxml: ["Final Cut Pro", "FCPXML, with proxies attached"],
  xmeml: ["Premiere Pro", "XML: a bin and a sequence"],
  otio: ["Resolve, and others", "OpenTimelineIO"],
  ale: ["Media Composer", "ALE"],
  edl: ["Any editor", "CMX 3600 EDL"],
  csv: ["A spreadsheet", "CSV"],
  html: ["A shoot report", "One page with thumbnails, ready to print"],
} as const;
type Format = keyof typeof FORMATS;

/** It lasts from one export to the next. */
const [format, setFormat] = createSignal<Format>("fcpxml");
const close = (): void => setLayout("dialog", null);

export function ExportDialog(): JSX.Element {
  let title!: HTMLInputElement;
  // One selected clip is usually just where the keyboard is.
  const [onlySelected, setOnlySelected] = createSignal(selected().size > 1);
  const [problem, setProblem] = createSignal<string>();
  const [warnings, setWarnings] = createSignal<string[]>([]);
  const run = async (): Promise<void> => {
    const clips = (await fetchIds(0, total())).filter(
      (id) => !onlySelected() || selected().has(id),
    );
    const name = title.value.trim() || "Rushes";
    const order = { format: format(), title: name, clips, q: queryInForce() };
    const response = await send("POST", "exports", order);
    const made = (await response.json()) as Export;
    download(
      new Blob([made.text], { type: "application/octet-stream" }),
      `${name}.${made.extension}`,
    );
    say(`Saving ${name}.${made.extension}, with ${count(made.clips, "clip")}, to your downloads.`);
    if (made.warnings.length === 0) close();
    setWarnings(made.warnings);
  };
  const start = (event: Event): void => {
    event.preventDefault();
    setProblem(undefined);
    setWarnings([]);
    run().catch((error: unknown) => setProblem(reasonOf(error)));
  };
  return (
    <Dialog title="Export" class="export" onClose={close}>
      <form onSubmit={start}>
        <div class="formats">
          <For each={Object.keys(FORMATS) as Format[]}>
            {(key) => (
              <label class="preset">
                <input
                  type="radio"
                  name="format"
                  checked={format() === key}
                  autofocus={format() === key}
                  onChange={() => setFormat(key)}
                />
                <b>{FORMATS[key][0]}</b>
                <small>{FORMATS[key][1]}</small>
              </label>
            )}
          </For>
        </div>
        <label class="destination">
          <small>Name</small>
          <input ref={title} type="text" value={folder()?.name ?? "Selects"} />
        </label>
        <Show when={selected().size > 0}>
          <label class="destination">
            <input
              type="checkbox"
              checked={onlySelected()}
              onChange={(event) => setOnlySelected(event.currentTarget.checked)}
            />
            <span>Only the {count(selected().size, "selected clip")}</span>
          </label>
        </Show>
        <Problem reason={problem()} />
        <Show when={warnings().length > 0}>
          <ul class="problem mild findings">
            <For each={warnings().slice(0, MOST_WARNINGS_SHOWN)}>{(it) => <li>{it}</li>}</For>
          </ul>
        </Show>
        <footer>
          <small>Selects, markers and the log go with them.</small>
          <button type="submit" class="primary">
            Export {count(onlySelected() ? selected().size : total(), "clip")}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
