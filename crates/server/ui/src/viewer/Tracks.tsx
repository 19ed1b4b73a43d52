import { For, type JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { framesOf } from "../state/timelines";
import { channelsOf, type Sound } from "./hearing";
import type { Player } from "./player";
import { Wave } from "./Wave";
import { acrossClip } from "./Waves";

/** What a sound file has in place of a picture: a lane for each track, to scrub through. */
export function Tracks(props: { clip: ClipInfo; player: Player; sound: Sound }): JSX.Element {
  const { clip, player, sound } = props;
  const scrub = (event: PointerEvent & { currentTarget: HTMLElement }): void => {
    const box = event.currentTarget.getBoundingClientRect();
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    player.seek(((event.clientX - box.left) / box.width) * framesOf(clip));
  };
  const isUnheard = (channel: number): boolean =>
    sound.solo().length > 0 && !sound.solo().includes(channel);
  return (
    <div
      class="tracks"
      style={{ "--played": `${(100 * player.index()) / Math.max(1, framesOf(clip) - 1)}%` }}
      onPointerDown={scrub}
      onPointerMove={scrub}
    >
      <For each={channelsOf(sound.waveform())}>
        {(channel) => (
          <div classList={{ unheard: isUnheard(channel) }}>
            <Wave
              label={`Track ${channel + 1}`}
              waveform={sound.waveform()}
              channels={[channel]}
              spanOf={acrossClip(clip)}
            />
            <small>
              {channel + 1} <bdi>{sound.nameOf(channel)}</bdi>
            </small>
          </div>
        )}
      </For>
    </div>
  );
}
