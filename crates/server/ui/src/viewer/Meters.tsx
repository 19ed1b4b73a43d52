import { For, type JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { timeOf } from "../state/timelines";
import type { Player } from "./player";
import type { Waveform } from "./waveform";

/** Each channel's peak on the frame that is showing, with a button to hear that channel alone. */
export function Meters(props: { clip: ClipInfo; player: Player; waveform: Waveform }): JSX.Element {
  const { clip, player } = props;
  const channels = Array.from({ length: props.waveform.channels }, (_, channel) => channel);
  const level = (channel: number): number =>
    props.waveform.level(channel, timeOf(clip, player.index()), timeOf(clip, player.index() + 1));
  const toggle = (channel: number, event: MouseEvent): void => {
    const others = event.shiftKey ? player.solo().filter((it) => it !== channel) : [];
    player.setSolo(player.solo().includes(channel) ? others : [...others, channel]);
  };

  return (
    <div class="meters">
      <For each={channels}>
        {(channel) => (
          <div
            classList={{ unheard: player.solo().length > 0 && !player.solo().includes(channel) }}
          >
            <div
              role="meter"
              aria-label={`Channel ${channel + 1}`}
              aria-valuemin={-60}
              aria-valuemax={0}
              aria-valuenow={Math.round(60 * (level(channel) - 1))}
              style={{ "--level": `${100 * level(channel)}%` }}
            />
            <button
              type="button"
              aria-label={`Solo channel ${channel + 1}`}
              aria-pressed={player.solo().includes(channel)}
              title={`Hear channel ${channel + 1} alone; with Shift, as well`}
              onClick={(event) => toggle(channel, event)}
            >
              {channel + 1}
            </button>
          </div>
        )}
      </For>
    </div>
  );
}
