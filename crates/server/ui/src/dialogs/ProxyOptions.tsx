import { createSignal, For, type JSX, Show } from "solid-js";
import { reasonOf } from "../api/client";
import type { Editor, Preset, ProxyRequest, ProxySize } from "../api/types";
import { Problem } from "../parts/Problem";
import { Tick } from "../parts/Tick";
import { chooseFolder } from "../state/folders";
import { PRESETS } from "../text/presets";
import { BurnInOptions, USUAL_BURN_IN } from "./BurnInOptions";
import { LutOption } from "./LutOption";
import { soundField, SoundOption } from "./SoundOption";

export const USUAL_PROXIES: ProxyRequest = {
  preset: "h264",
  out: null,
  lut: "own",
  editor: null,
  beside: false,
  into_cards: false,
  burn_in: false,
  size: "auto",
  hardware: false,
  ...soundField("camera", "camera"),
};

/** Proxies with synced sound do not have their originals' tracks. */
export const areDailies = ({ sound = "camera" }: ProxyRequest): boolean => sound !== "camera";

const EDITORS: Record<Editor | "any", string> = {
  any: "Any editor: the same name",
  resolve: "DaVinci Resolve: Proxy/name",
  premiere: "Premiere Pro: Proxies/name_Proxy",
  fcp: "Final Cut Pro: the same name",
};

const SIZES: ProxySize[] = [
  "auto",
  { longest_px: 1280 },
  { longest_px: 960 },
  "full",
  "half",
  "quarter",
];
const SIZE_WORDS = { auto: "Up to 2048 pixels", full: "Full", half: "Half", quarter: "Quarter" };

const sizeName = (size: ProxySize): string =>
  typeof size === "string" ? SIZE_WORDS[size] : `Up to ${size.longest_px} pixels`;

interface Props {
  request: ProxyRequest;
  /** Whether any of the proxies would be written in a camera card. */
  meetsCard: boolean;
  onChange: (request: ProxyRequest) => void;
}

/** All that can be asked of proxies, for one batch or for a source. */
export function ProxyOptions(props: Props): JSX.Element {
  const change = (part: Partial<ProxyRequest>): void =>
    props.onChange({ ...props.request, ...part });
  const [problem, setProblem] = createSignal<string>();
  // It stays on offer while another place is tried.
  const [folder, setFolder] = createSignal(props.request.out);
  const askForFolder = (): void => {
    setProblem(undefined);
    chooseFolder("Put proxies in", "Choose")
      .then((out) => out && change({ out: setFolder(out), beside: false }))
      .catch((error: unknown) => setProblem(reasonOf(error)));
  };
  const isChosen = (size: ProxySize): boolean => sizeName(size) === sizeName(props.request.size);
  // The command line can have given a source any size.
  const sizes = SIZES.some(isChosen) ? SIZES : [...SIZES, props.request.size];

  return (
    <div class="proxy-options">
      <For each={Object.keys(PRESETS) as Preset[]}>
        {(preset) => (
          <label class="preset">
            <input
              type="radio"
              name="preset"
              checked={props.request.preset === preset}
              autofocus={props.request.preset === preset}
              onChange={() =>
                change({ preset, hardware: props.request.hardware && preset === "h264" })
              }
            />
            <b>{PRESETS[preset].name}</b>
            <small>{PRESETS[preset].use}</small>
          </label>
        )}
      </For>
      <label class="destination">
        <small>Name them for</small>
        <select
          onChange={({ currentTarget: { value } }) =>
            change({ editor: value === "any" ? null : (value as Editor) })
          }
        >
          <For each={Object.entries(EDITORS)}>
            {([key, words]) => (
              <option value={key} selected={key === (props.request.editor ?? "any")}>
                {words}
              </option>
            )}
          </For>
        </select>
      </label>
      <div class="destination">
        <small>Put them in</small>
        <select
          aria-label="Put them in"
          title={props.request.out ?? undefined}
          onChange={({ currentTarget: { value } }) =>
            change({ beside: value === "beside", out: value === "out" ? folder() : null })
          }
        >
          <option value="library" selected={!props.request.beside && !props.request.out}>
            The library
          </option>
          <option value="beside" selected={props.request.beside}>
            A folder beside each original
          </option>
          <Show when={folder()}>
            <option value="out" selected={props.request.out !== null}>
              {folder()}
            </option>
          </Show>
        </select>
        <button type="button" onClick={askForFolder}>
          Choose…
        </button>
      </div>
      <label class="destination">
        <small>Size</small>
        <select
          onChange={(event) => change({ size: sizes[event.currentTarget.selectedIndex] ?? "auto" })}
        >
          <For each={sizes}>
            {(size) => <option selected={isChosen(size)}>{sizeName(size)}</option>}
          </For>
        </select>
      </label>
      <SoundOption
        sound={props.request.sound ?? "camera"}
        usual="camera"
        onChange={(sound) => change(soundField(sound, "camera"))}
      />
      <Show when={areDailies(props.request)}>
        <p class="staying">These are dailies, for watching. Do not relink an edit to them.</p>
      </Show>
      <Problem reason={problem()} />
      <LutOption lut={props.request.lut} onChange={(lut) => change({ lut })} />
      <BurnInOptions
        template={props.request.burn_in_template ?? (props.request.burn_in ? USUAL_BURN_IN : null)}
        onChange={(template) =>
          change({
            burn_in: template !== null,
            burn_in_template: template === USUAL_BURN_IN ? null : template,
          })
        }
      />
      <Tick
        checked={props.request.hardware}
        disabled={props.request.preset !== "h264"}
        onChange={(hardware) => change({ hardware })}
      >
        Use a hardware encoder, if one works here
      </Tick>
      <Show when={props.request.into_cards || props.meetsCard}>
        <Tick checked={props.request.into_cards} onChange={(into_cards) => change({ into_cards })}>
          Allow writing in camera cards
        </Tick>
      </Show>
    </div>
  );
}
