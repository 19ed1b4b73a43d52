import { createSignal, For, type JSX, Show } from "solid-js";
import { get, reasonOf, send } from "../api/client";
import type { Export } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { download } from "../state/files";
import { setLayout } from "../state/layout";
import { createPreference } from "../state/preferences";
import { queryInForce, results, total } from "../state/results";
import { folder } from "../state/search";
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

const [choices, remember] = createPreference("export", { format: "fcpxml" as Format });
const format = (): Format => choices().format;
/** By query, as a name suits one list and not the next. */
const names = new Map<string, string>();
const close = (): void => setLayout("dialog", null);

/** In the order of the list. Those that only stay in it because they were logged must be selected. */
async function clipsToExport(onlySelected: boolean): Promise<number[]> {
  const { q, sort, hold } = results()!.search;
  if (!onlySelected) return get("clip-ids", { q, sort });
  return (await get<number[]>("clip-ids", { q, sort, hold })).filter((id) => selected().has(id));
}

export function ExportDialog(props: { ofSelection?: boolean }): JSX.Element {
  let title!: HTMLInputElement;
  // One selected clip is usually just where the keyboard is.
  const [onlySelected, setOnlySelected] = createSignal(props.ofSelection ?? selected().size > 1);
  const [isBusy, setBusy] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const [warnings, setWarnings] = createSignal<string[]>([]);
  const lapsed = (): number => (onlySelected() ? 0 : (results()?.total_lapsed ?? 0));
  const clipCount = (): number => (onlySelected() ? selected().size : total() - lapsed());
  const run = async (): Promise<void> => {
    const name = title.value.trim() || "Rushes";
    const clips = await clipsToExport(onlySelected());
    names.set(queryInForce(), name);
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
    setBusy(true);
    run()
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setBusy(false));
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
                  onChange={() => remember({ format: key })}
                />
                <b>{FORMATS[key][0]}</b>
                <small>{FORMATS[key][1]}</small>
              </label>
            )}
          </For>
        </div>
        <label class="destination">
          <small>Name</small>
          <input
            ref={title}
            type="text"
            value={names.get(queryInForce()) ?? folder()?.name ?? "Selects"}
          />
        </label>
        <Show when={selected().size > 0 || onlySelected()}>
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
          <small>
            Selects, markers and the log go with them.
            {lapsed() > 0 &&
              ` It leaves out ${count(lapsed(), "clip")} that the search no longer finds.`}
          </small>
          <button type="submit" class="primary" disabled={isBusy() || clipCount() === 0}>
            Export {count(clipCount(), "clip")}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
