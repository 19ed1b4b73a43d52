import { For, type JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { framesOf, timeOf } from "../state/timelines";
import type { Hearing, Sound } from "./hearing";
import { Wave } from "./Wave";

type SpanOf = (from: number, to: number) => [fromS: number, toS: number];

/** For a waveform of all of a clip, in which each frame is as wide as the next. */
export const acrossClip =
  (clip: ClipInfo): SpanOf =>
  (from, to) => {
    const first = Math.floor(from * framesOf(clip));
    const end = Math.max(first + 1, Math.floor(to * framesOf(clip)));
    return [timeOf(clip, first), timeOf(clip, end)];
  };

/** A clip's waveform, under that of any synced sound. The one that is not heard is dimmed. */
export function Waves(props: { label: string; hearing: Hearing; spanOf: SpanOf }): JSX.Element {
  const { own, synced, heard } = props.hearing;
  const sounds = (): Sound[] => [synced() ?? [], own.waveform().channels > 0 ? own : []].flat();
  const whose = (sound: Sound): string =>
    sound.isSynced ? " of the synced sound" : synced() ? " of the camera’s sound" : "";
  return (
    <For each={sounds()}>
      {(sound) => (
        <Wave
          label={props.label + whose(sound)}
          class={`${sound.isSynced ? "synced" : ""} ${sound === heard() ? "" : "unheard"}`}
          waveform={sound.waveform()}
          channels={sound.drawnChannels()}
          spanOf={props.spanOf}
        />
      )}
    </For>
  );
}
