import { createSignal, For, type JSX, Show } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { BurnIn, LutChoice, MediaRequest, SoundChoice } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { chooseFolder } from "../state/folders";
import { setLayout } from "../state/layout";
import { createPreference } from "../state/preferences";
import { EXPORT_TARGETS, type ExportTarget } from "../text/targets";
import { BurnInOptions } from "./BurnInOptions";
import { createCutScope } from "./CutScope";
import { LutOption } from "./LutOption";
import { soundField, SoundOption } from "./SoundOption";

const KINDS = {
  render: ["Render", "One movie for review", "An MP4 of the selects, end to end"],
  trim: ["Trim", "A file for each select", "With its timecode and every sound track"],
} as const;
type Kind = keyof typeof KINDS;

const SIZES = {
  "": "The clips’ own shape, up to HD",
  "1280x720": "1280 × 720",
  "1920x1080": "1920 × 1080",
  "3840x2160": "3840 × 2160",
  "1080x1920": "1080 × 1920, upright",
};
const RATES = ["23.976", "24", "25", "29.97", "30", "50", "59.94", "60"];
const TIMELINES = ["fcpxml", "xmeml", "otio", "edl"] as const;

const USUAL_SOUND: Record<Kind, SoundChoice> = { render: "mix", trim: "camera" };

const [sounds, changeSound] = createPreference("media-sound", USUAL_SOUND);
const [choices, change] = createPreference("media", {
  kind: "render" as Kind,
  folder: "",
  size: "",
  fps: "",
  lut: "own" as LutChoice,
  burn_in: null as BurnIn | null,
  handles: 24,
  timeline: "",
});
const close = (): void => setLayout("dialog", null);

function request(title: string): MediaRequest {
  const { kind, folder, size, fps, lut, burn_in, handles, timeline } = choices();
  const name = title.replaceAll(/[/\\:*?"<>|]/g, "_").replace(/^\./, "_");
  const sound = soundField(sounds()[kind], USUAL_SOUND[kind]);
  if (kind === "render") {
    const output = `${folder}/${name.replace(/\.mp4$/i, "")}.mp4`;
    const size_px = size ? (size.split("x").map(Number) as [number, number]) : null;
    return { render: { output, lut, burn_in, size_px, fps: fps || null, ...sound } };
  }
  const target = (EXPORT_TARGETS as Record<string, ExportTarget>)[timeline];
  const [format, editor] = [target?.format ?? null, target?.editor ?? null];
  return { trim: { out: `${folder}/${name}`, handles, timeline: format, title, editor, ...sound } };
}

export function MediaDialog(props: { ofSelection?: boolean }): JSX.Element {
  let name!: HTMLInputElement;
  const scope = createCutScope(props.ofSelection);
  const [isBusy, setBusy] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const tryTo = (work: () => Promise<unknown>): void => {
    setProblem(undefined);
    setBusy(true);
    work()
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setBusy(false));
  };
  const askForFolder = async (): Promise<boolean> => {
    const folder = await chooseFolder("Put it in", "Choose");
    if (folder) change({ folder });
    return Boolean(folder);
  };
  const start = async (): Promise<void> => {
    if (!choices().folder && !(await askForFolder())) return;
    const title = name.value.trim() || "Selects";
    await send("POST", "media", { ...(await scope.choose(title)), ...request(title) });
    setLayout("drawer", true);
    close();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    tryTo(start);
  };
  return (
    <Dialog title="Render or trim" class="proxies" onClose={close}>
      <form onSubmit={submit}>
        <div class="proxy-options">
          <For each={Object.keys(KINDS) as Kind[]}>
            {(kind) => (
              <label class="preset">
                <input
                  type="radio"
                  name="kind"
                  checked={choices().kind === kind}
                  autofocus={choices().kind === kind}
                  onChange={() => change({ kind })}
                />
                <b>{KINDS[kind][1]}</b>
                <small>{KINDS[kind][2]}</small>
              </label>
            )}
          </For>
          <label class="destination">
            <small>{choices().kind === "render" ? "Name" : "New folder"}</small>
            <input ref={name} type="text" value={scope.usualName} />
          </label>
          <div class="destination" role="group" aria-label="Put it in">
            <small>Put it in</small>
            <span title={choices().folder}>{choices().folder || "No folder yet"}</span>
            <button type="button" onClick={() => tryTo(askForFolder)}>
              Choose…
            </button>
          </div>
          <Show when={choices().kind === "render"} fallback={<TrimOptions />}>
            <RenderOptions />
          </Show>
          <Show when={choices().kind} keyed>
            {(kind) => (
              <SoundOption
                sound={sounds()[kind]}
                usual={USUAL_SOUND[kind]}
                onChange={(sound) => changeSound({ [kind]: sound })}
              />
            )}
          </Show>
          <scope.Ticks />
        </div>
        <Problem reason={problem()} />
        <footer>
          <small>A clip that has no select is taken whole.{scope.omission()}</small>
          <button type="submit" class="primary" disabled={isBusy() || scope.isEmpty()}>
            {KINDS[choices().kind][0]} {scope.what()}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

function RenderOptions(): JSX.Element {
  const rates = RATES.map((rate): [string, string] => [rate, `${rate} fps`]);
  return (
    <>
      <Choice label="Size" of="size" options={Object.entries(SIZES)} />
      <Choice label="Frame rate" of="fps" options={[["", "Each clip’s own"], ...rates]} />
      <LutOption lut={choices().lut} onChange={(lut) => change({ lut })} />
      <BurnInOptions template={choices().burn_in} onChange={(burn_in) => change({ burn_in })} />
    </>
  );
}

function TrimOptions(): JSX.Element {
  const timelines = TIMELINES.map((key): [string, string] => [key, EXPORT_TARGETS[key].title]);
  return (
    <>
      <label class="destination">
        <small>Handles</small>
        <input
          type="number"
          required
          min="0"
          max="100000"
          value={choices().handles}
          onInput={({ currentTarget: input }) =>
            input.validity.valid && change({ handles: input.valueAsNumber })
          }
        />
        <span>frames at each end</span>
      </label>
      <Choice label="Timeline for" of="timeline" options={[["", "None"], ...timelines]} />
    </>
  );
}

function Choice(props: {
  label: string;
  of: "size" | "fps" | "timeline";
  options: [string, string][];
}): JSX.Element {
  return (
    <label class="destination">
      <small>{props.label}</small>
      <select onChange={(event) => change({ [props.of]: event.currentTarget.value })}>
        <For each={props.options}>
          {([value, words]) => (
            <option value={value} selected={value === choices()[props.of]}>
              {words}
            </option>
          )}
        </For>
      </select>
    </label>
  );
}
