import { createSignal, For, type JSX, Show } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { Export } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { download } from "../state/files";
import { setLayout } from "../state/layout";
import { createPreference } from "../state/preferences";
import { openedStringOut } from "../state/stringOuts";
import { say } from "../state/toasts";
import { count } from "../text/format";
import { EXPORT_TARGETS, type ExportTarget } from "../text/targets";
import { createCutScope } from "./CutScope";

const MOST_WARNINGS_SHOWN = 50;

type Format = keyof typeof EXPORT_TARGETS;

const [choices, remember] = createPreference("export", { format: "fcpxml" as Format });
const format = (): Format => choices().format;
const close = (): void => setLayout("dialog", null);

export function ExportDialog(props: { ofSelection?: boolean }): JSX.Element {
  let title!: HTMLInputElement;
  const scope = createCutScope(props.ofSelection);
  const [isBusy, setBusy] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const [warnings, setWarnings] = createSignal<string[]>([]);
  const run = async (): Promise<void> => {
    const name = title.value.trim() || "Rushes";
    const choice = await scope.choose(name);
    const target: ExportTarget = EXPORT_TARGETS[format()];
    const order = { format: target.format, editor: target.editor, title: name, ...choice };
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
          <For each={Object.keys(EXPORT_TARGETS) as Format[]}>
            {(key) => (
              <label class="preset">
                <input
                  type="radio"
                  name="format"
                  checked={format() === key}
                  autofocus={format() === key}
                  onChange={() => remember({ format: key })}
                />
                <b>{EXPORT_TARGETS[key].title}</b>
                <small>{EXPORT_TARGETS[key].detail}</small>
              </label>
            )}
          </For>
        </div>
        <label class="destination">
          <small>Name</small>
          <input ref={title} type="text" value={scope.usualName} />
        </label>
        <scope.Ticks />
        <Problem reason={problem()} />
        <Show when={warnings().length > 0}>
          <ul class="problem mild findings">
            <For each={warnings().slice(0, MOST_WARNINGS_SHOWN)}>{(it) => <li>{it}</li>}</For>
          </ul>
        </Show>
        <footer>
          <small>
            {openedStringOut()
              ? "They go in the order of the string-out."
              : "Selects, markers and the log go with them."}
            {scope.omission()}
          </small>
          <button type="submit" class="primary" disabled={isBusy() || scope.isEmpty()}>
            Export {scope.what()}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
