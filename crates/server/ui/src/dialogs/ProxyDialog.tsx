import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { send } from "../api/client";
import type { Editor, Preset, ProxyOrder, ProxySize } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { chooseFolder } from "../state/folders";
import { setLayout } from "../state/layout";
import { chooseLut, type KeptLut } from "../state/luts";
import { selected } from "../state/selection";
import { attempt } from "../state/toasts";
import { count } from "../text/format";
import { createEstimate, Estimate, overfullDisk } from "./ProxyEstimate";

export const PRESETS: Record<Preset, { name: string; use: string }> = {
  h264: { name: "H.264", use: "Small and quick to make. Good for a laptop or for sharing." },
  prores: { name: "ProRes Proxy", use: "Larger, and lightest to edit in Final Cut or Premiere." },
  dnxhr: { name: "DNxHR LB", use: "Larger, for Avid and Resolve. Not for interlaced clips." },
};

const EDITORS: Record<Editor | "any", string> = {
  any: "Any editor: the same name",
  resolve: "DaVinci Resolve: Proxy/name",
  premiere: "Premiere Pro: Proxies/name_Proxy",
  fcp: "Final Cut Pro: the same name",
};

const SIZES: [string, ProxySize][] = [
  ["Up to 2048 pixels", "auto"],
  ["Up to 1280 pixels", { longest_px: 1280 }],
  ["Up to 960 pixels", { longest_px: 960 }],
  ["Full", "full"],
  ["Half", "half"],
  ["Quarter", "quarter"],
];

/** They last from one batch to the next. */
const [preset, setPreset] = createSignal<Preset>("h264");
const [out, setOut] = createSignal<string | null>(null);
const [lut, setLut] = createSignal<KeptLut | "own" | "none">("own");
const [editor, setEditor] = createSignal<Editor | null>(null);
const [beside, setBeside] = createSignal(false);
const [size, setSize] = createSignal<ProxySize>("auto");
const [burnIn, setBurnIn] = createSignal(false);
const [hardware, setHardware] = createSignal(false);

const LUT_WORDS = { own: "Each clip’s own, if it has one", none: "None" };

export function ProxyDialog(): JSX.Element {
  const close = (): void => setLayout("dialog", null);
  // Leave to write in a card is given afresh for each batch.
  const [intoCards, setIntoCards] = createSignal(false);
  const choose = (): void =>
    attempt(
      chooseFolder("Put proxies in", "Choose").then((path) => {
        if (!path) return;
        setOut(path);
        setBeside(false);
      }),
    );
  const lutName = (chosen = lut()): string =>
    typeof chosen === "string" ? LUT_WORDS[chosen] : chosen.name;
  const order = createMemo((): ProxyOrder => {
    const chosen = lut();
    return {
      clips: [...selected()],
      preset: preset(),
      out: beside() ? null : out(),
      lut: typeof chosen === "string" ? chosen : { this: chosen.id },
      editor: editor(),
      beside: beside(),
      into_cards: intoCards(),
      burn_in: burnIn(),
      size: size(),
      hardware: hardware() && preset() === "h264",
      force: false,
    };
  });
  const { estimate, isStale } = createEstimate(order);
  const lacksRoom = (): boolean => !isStale() && overfullDisk(estimate()) !== undefined;
  const start = (force: boolean): void =>
    attempt(
      send("POST", "proxies", { ...order(), force }).then(() =>
        setLayout({ dialog: null, drawer: true }),
      ),
    );
  const submit = (event: Event): void => {
    event.preventDefault();
    start(false);
  };
  return (
    <Dialog title="Make proxies" class="proxies" onClose={close}>
      <form onSubmit={submit}>
        <For each={Object.keys(PRESETS) as Preset[]}>
          {(key) => (
            <label class="preset">
              <input
                type="radio"
                name="preset"
                checked={preset() === key}
                autofocus={preset() === key}
                onChange={() => setPreset(key)}
              />
              <b>{PRESETS[key].name}</b>
              <small>{PRESETS[key].use}</small>
            </label>
          )}
        </For>
        <label class="destination">
          <small>Name them for</small>
          <select
            value={editor() ?? "any"}
            onChange={({ currentTarget: { value } }) =>
              setEditor(value === "any" ? null : (value as Editor))
            }
          >
            <For each={Object.entries(EDITORS)}>
              {([key, words]) => <option value={key}>{words}</option>}
            </For>
          </select>
        </label>
        <div class="destination">
          <small>Put them in</small>
          <select
            aria-label="Put them in"
            title={order().out ?? undefined}
            onChange={({ currentTarget: { value } }) => {
              setBeside(value === "beside");
              if (value === "library") setOut(null);
            }}
          >
            <option value="library" selected={!beside() && !out()}>
              The library
            </option>
            <option value="beside" selected={beside()}>
              A folder beside each original
            </option>
            <Show when={out()}>
              <option value="out" selected={!beside()}>
                {out()}
              </option>
            </Show>
          </select>
          <button type="button" onClick={choose}>
            Choose…
          </button>
        </div>
        <label class="destination">
          <small>Size</small>
          <select
            onChange={(event) => setSize(SIZES[event.currentTarget.selectedIndex]?.[1] ?? "auto")}
          >
            <For each={SIZES}>
              {([words, value]) => <option selected={size() === value}>{words}</option>}
            </For>
          </select>
        </label>
        <div class="destination" role="group" aria-label="LUT">
          <small>Burn in a LUT</small>
          <span>{lutName()}</span>
          <button
            type="button"
            class="quiet"
            onClick={() => setLut(lut() === "own" ? "none" : "own")}
          >
            {lut() === "own" ? "Use none" : "Use their own"}
          </button>
          <button type="button" onClick={() => attempt(chooseLut().then((it) => it && setLut(it)))}>
            Choose…
          </button>
        </div>
        <Tick checked={burnIn()} onChange={setBurnIn}>
          Burn in the timecode and the clip’s name
        </Tick>
        <Tick checked={order().hardware} disabled={preset() !== "h264"} onChange={setHardware}>
          Use a hardware encoder, if one works here
        </Tick>
        <Show when={intoCards() || estimate()?.in_cards}>
          <Tick checked={intoCards()} onChange={setIntoCards}>
            Allow writing in camera cards
          </Tick>
        </Show>
        <Estimate estimate={estimate()} isStale={isStale()} />
        <footer>
          <Show
            when={lacksRoom()}
            fallback={<small>Rate, timecode and every audio track are kept.</small>}
          >
            <button type="button" onClick={() => start(true)}>
              Start anyway
            </button>
          </Show>
          <button type="submit" class="primary" disabled={lacksRoom()}>
            Make {count(selected().size, "proxy", "proxies")}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

function Tick(props: {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: string;
}): JSX.Element {
  return (
    <label class="destination">
      <input
        type="checkbox"
        checked={props.checked}
        disabled={props.disabled ?? false}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}
