import { For, type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { timeOf } from "../state/timelines";
import { channelsOf, type Sound } from "./hearing";
import type { Player } from "./player";

/** Each channel's peak on the frame that is showing, with a button to hear that channel alone. */
export function Meters(props: { clip: ClipInfo; player: Player; sound: Sound }): JSX.Element {
  const { clip, player } = props;
  const { waveform, nameOf, solo, setSolo } = props.sound;
  const channels = channelsOf(waveform());
  const hasNames = channels.some(nameOf);
  const titleOf = (channel: number): string =>
    `${channel + 1}${nameOf(channel) && `, ${nameOf(channel)}`}`;
  const level = (channel: number): number =>
    waveform().level(channel, timeOf(clip, player.index()), timeOf(clip, player.index() + 1));
  const toggle = (channel: number, event: MouseEvent): void => {
    const others = event.shiftKey ? solo().filter((it) => it !== channel) : [];
    setSolo(solo().includes(channel) ? others : [...others, channel]);
  };

  return (
    <Show when={channels.length > 0}>
      <div class="meters">
        <For each={channels}>
          {(channel) => (
            <div classList={{ unheard: solo().length > 0 && !solo().includes(channel) }}>
              <div
                role="meter"
                aria-label={`Channel ${titleOf(channel)}`}
                aria-valuemin={-60}
                aria-valuemax={0}
                aria-valuenow={Math.round(60 * (level(channel) - 1))}
                style={{ "--level": `${100 * level(channel)}%` }}
              />
              <button
                type="button"
                classList={{ named: hasNames }}
                aria-label={`Solo channel ${titleOf(channel)}`}
                aria-pressed={solo().includes(channel)}
                title={`Hear ${nameOf(channel) || `channel ${channel + 1}`} alone; with Shift, as well`}
                onClick={(event) => toggle(channel, event)}
              >
                <bdi>{nameOf(channel) || channel + 1}</bdi>
              </button>
            </div>
          )}
        </For>
      </div>
    </Show>
  );
}
