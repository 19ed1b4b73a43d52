import { For, type JSX, Show } from "solid-js";
import type { SoundChoice } from "../api/types";
import { hasSoundFiles } from "../sound/filters";

const WORDS: Record<SoundChoice, string> = {
  camera: "The camera’s",
  mix: "Synced sound: the mix",
  tracks: "Synced sound: every track",
};

/** What to put in a request, which leaves out the choice that the server makes by itself. */
export const soundField = (sound: SoundChoice, usual: SoundChoice) =>
  ({ sound: sound === usual ? undefined : sound }) as { sound: SoundChoice };

interface Props {
  sound: SoundChoice;
  usual: SoundChoice;
  onChange: (sound: SoundChoice) => void;
}

/** Which sound a proxy, a render or a trim has. A clip with no synced sound keeps its own. */
export function SoundOption(props: Props): JSX.Element {
  // One that is remembered must be in sight, whatever the library has now.
  const wasChanged = props.sound !== props.usual;
  return (
    <Show when={wasChanged || hasSoundFiles()}>
      <label class="destination">
        <small>Sound</small>
        <select onChange={(event) => props.onChange(event.currentTarget.value as SoundChoice)}>
          <For each={Object.entries(WORDS)}>
            {([value, words]) => (
              <option value={value} selected={value === props.sound}>
                {words}
              </option>
            )}
          </For>
        </select>
      </label>
    </Show>
  );
}
