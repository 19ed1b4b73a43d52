import Left from "lucide-solid/icons/chevron-left";
import Right from "lucide-solid/icons/chevron-right";
import Link from "lucide-solid/icons/link";
import Unlink from "lucide-solid/icons/link-off";
import { createMemo, type JSX, Show } from "solid-js";
import type { ClipInfo, SoundInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { Name } from "../parts/Name";
import { askToPair, slip, unpair } from "../sound/actions";
import { fpsOf, timeOf } from "../state/timelines";
import { inTurn } from "../state/turns";
import { count, fileName } from "../text/format";
import { certaintyHint, certaintyName, offsetText } from "../text/sound";
import { CameraSwitch } from "./CameraSwitch";
import type { Hearing } from "./hearing";
import type { Player } from "./player";
import { Waves } from "./Waves";

/** Short enough for one frame's slip to show. */
const CLOSE_UP_S = 3;

interface Props {
  clip: ClipInfo;
  pair: SoundInfo;
  player: Player;
  hearing: Hearing;
}

/** A picture's synced sound: how it lies against the camera's at the playhead, and how to move it. */
export function PairBar(props: Props): JSX.Element {
  const opened = createMemo<SoundInfo>((last) => (last?.id === props.pair.id ? last : props.pair));
  const slipped = (): string => {
    const frames = Math.round((opened().offset_s - props.pair.offset_s) * fpsOf(props.clip));
    return frames ? `${count(Math.abs(frames), "frame")} ${frames < 0 ? "earlier" : "later"}` : "";
  };
  const aroundPlayhead = () => {
    const startS = timeOf(props.clip, props.player.index()) - CLOSE_UP_S / 2;
    return (from: number, to: number): [number, number] => [
      startS + from * CLOSE_UP_S,
      startS + to * CLOSE_UP_S,
    ];
  };
  return (
    <div class="pair-bar" role="group" aria-label="Sync">
      <div class="take">
        <b title={props.pair.path}>
          <Name text={fileName(props.pair.path)} />
        </b>
        <small class={props.pair.certainty} title={certaintyHint(props.pair)}>
          {certaintyName(props.pair)}
        </small>
      </div>
      <div class="close-up" title={`The ${CLOSE_UP_S} seconds around the playhead`}>
        <Waves label="Close-up" hearing={props.hearing} spanOf={aroundPlayhead()} />
      </div>
      <div class="group">
        <IconButton
          icon={Left}
          label="Slip the sound a frame earlier"
          keys="Ctrl+←"
          repeats
          onClick={() => inTurn(() => slip(-1))}
        />
        <output aria-label="Offset" title="How far into the take the picture starts">
          {offsetText(props.pair.offset_s)}
          <Show when={slipped()}>
            {" "}
            <small>{slipped()}</small>
          </Show>
        </output>
        <IconButton
          icon={Right}
          label="Slip the sound a frame later"
          keys="Ctrl+→"
          repeats
          onClick={() => inTurn(() => slip(1))}
        />
        <CameraSwitch />
        <IconButton
          icon={Link}
          label="Choose another take"
          keys="Shift+Y"
          onClick={() => inTurn(askToPair)}
        />
        <IconButton
          icon={Unlink}
          label="Unpair"
          keys="Ctrl+Backspace"
          onClick={() => inTurn(unpair)}
        />
      </div>
    </div>
  );
}
