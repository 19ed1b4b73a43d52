import { createSignal, For, type JSX, Show } from "solid-js";
import { send } from "../api/client";
import type { Preset, ProxyOrder } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { chooseFolder } from "../state/folders";
import { setLayout } from "../state/layout";
import { chooseLut, type KeptLut } from "../state/luts";
import { selected } from "../state/selection";
import { attempt } from "../state/toasts";
import { count } from "../text/format";

export const PRESETS: Record<Preset, { name: string; use: string }> = {
  h264: { name: "H.264", use: "Small and quick to make. Good for a laptop or for sharing." },
  prores: { name: "ProRes Proxy", use: "Larger, and lightest to edit in Final Cut or Premiere." },
  dnxhr: { name: "DNxHR LB", use: "Larger, for Avid and Resolve. Not for interlaced clips." },
};

/** They last from one batch to the next. */
const [preset, setPreset] = createSignal<Preset>("h264");
const [out, setOut] = createSignal<string | null>(null);
const [lut, setLut] = createSignal<KeptLut | "own" | "none">("own");

const LUT_WORDS = { own: "Each clip’s own, if it has one", none: "None" };

export function ProxyDialog(): JSX.Element {
  const close = (): void => setLayout("dialog", null);
  const choose = (): void =>
    attempt(chooseFolder("Put proxies in", "Choose").then((path) => path && setOut(path)));
  const lutName = (chosen = lut()): string =>
    typeof chosen === "string" ? LUT_WORDS[chosen] : chosen.name;
  const start = (event: Event): void => {
    event.preventDefault();
    const chosen = lut();
    const order: ProxyOrder = {
      clips: [...selected()],
      preset: preset(),
      out: out(),
      lut: typeof chosen === "string" ? chosen : { this: chosen.id },
    };
    attempt(send("POST", "proxies", order).then(() => setLayout({ dialog: null, drawer: true })));
  };
  return (
    <Dialog title="Make proxies" class="proxies" onClose={close}>
      <form onSubmit={start}>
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
        <div class="destination">
          <small>Put them in</small>
          <span title={out() ?? undefined}>{out() ?? "The library"}</span>
          <Show when={out()}>
            <button type="button" class="quiet" onClick={() => setOut(null)}>
              Use the library
            </button>
          </Show>
          <button type="button" onClick={choose}>
            Choose…
          </button>
        </div>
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
        <footer>
          <small>Name, rate, timecode and every audio track are kept.</small>
          <button type="submit" class="primary">
            Make {count(selected().size, "proxy", "proxies")}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
