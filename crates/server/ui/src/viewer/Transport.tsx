import In from "lucide-solid/icons/arrow-right-from-line";
import Out from "lucide-solid/icons/arrow-right-to-line";
import Camera from "lucide-solid/icons/camera";
import FastForward from "lucide-solid/icons/fast-forward";
import Flag from "lucide-solid/icons/flag";
import ListPlus from "lucide-solid/icons/list-plus";
import Pause from "lucide-solid/icons/pause";
import Play from "lucide-solid/icons/play";
import Rewind from "lucide-solid/icons/rewind";
import StepBack from "lucide-solid/icons/step-back";
import StepForward from "lucide-solid/icons/step-forward";
import Volume from "lucide-solid/icons/volume-2";
import VolumeOff from "lucide-solid/icons/volume-x";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { bindKeys, type Keymap } from "../input/keyboard";
import { askForMark } from "../log/actions";
import { whenSaved } from "../log/saving";
import { IconButton } from "../parts/IconButton";
import type { Still } from "../state/filmstrip";
import { focusedMoment } from "../state/selection";
import { framesOf } from "../state/timelines";
import { attempt, say } from "../state/toasts";
import { addMoments, addPiece } from "../stringout/adding";
import { joined, number } from "../text/format";
import { isSound } from "../text/sound";
import { timecodeAt, timecodeRate } from "../text/timecode";
import type { Reading } from "../transcript/reading";
import { saveStill } from "./actions";
import { GoTo } from "./GoTo";
import type { Hearing } from "./hearing";
import { isMuted, setMuted } from "./options";
import type { Player } from "./player";
import { Scrubber } from "./Scrubber";
import type { Selects } from "./selects";

const FASTEST = 16;

export function Transport(props: {
  clip: ClipInfo;
  player: Player;
  selects: Selects;
  reading: Reading;
  filmstrip: Still[];
  hearing: Hearing;
}): JSX.Element {
  const { player, selects } = props;
  const [isTyping, setTyping] = createSignal(false);
  const askWhere = (): void => {
    player.run(0);
    setTyping(true);
  };

  let isKHeld = false;
  const step = (frames: number): void => player.seek(player.index() + frames);
  const playOrPause = (): void => player.run(player.speed() ? 0 : 1);
  const save = (): unknown => props.clip.codec && attempt(saveStill(props.clip, player.index()));
  /** As in an editor: each press doubles the speed, and with K held it steps. */
  const shuttle = (direction: number, event?: KeyboardEvent): void => {
    if (isKHeld) step(direction);
    else if (!event?.repeat)
      player.run(direction * Math.min(FASTEST, Math.max(1, 2 * direction * player.speed())));
  };
  const markIn = (): void => selects.markIn(player.index());
  const markOut = (): void => selects.markOut(player.index());
  const addMarker = (): void => askForMark(player.index(), null);
  const addWhatIsMeant = (mustAsk: boolean): void => {
    const moment = focusedMoment()?.hit;
    if (selects.inPoint() !== undefined) say("End the select with O first.");
    else if (moment && !selects.inHand()) addMoments([moment], mustAsk);
    else addPiece({ clip: props.clip, select: selects.meantAt(player.index()) }, mustAsk);
  };
  /** Words that are taken in become a select first. */
  const addToStringOut = (mustAsk = false): void =>
    whenSaved("marks", () => {
      props.reading.makeSelect();
      whenSaved("marks", () => addWhatIsMeant(mustAsk));
    });
  const toMark = (direction: number): void => {
    const frames = props.clip.marks.flatMap((mark) => [mark.frame, mark.last_frame ?? mark.frame]);
    const ahead = frames
      .map((frame) => (frame - player.index()) * direction)
      .filter((it) => it > 0);
    if (ahead.length > 0) step(Math.min(...ahead) * direction);
  };
  const keymap: Keymap = {
    i: (event) => (event.shiftKey ? selects.moveEnd("frame", player.index()) : markIn()),
    o: (event) => (event.shiftKey ? selects.moveEnd("last_frame", player.index()) : markOut()),
    "[": () => toMark(-1),
    "]": () => toMark(1),
    " ": playOrPause,
    j: (event) => shuttle(-1, event),
    l: (event) => shuttle(1, event),
    k: () => {
      isKHeld = true;
      player.run(0);
    },
    ArrowLeft: (event) => step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => step(event.shiftKey ? 10 : 1),
    Home: () => player.seek(0),
    End: () => Number.isFinite(framesOf(props.clip)) && player.seek(Infinity),
    "=": askWhere,
    m: (event) => (event.shiftKey ? setMuted(!isMuted()) : addMarker()),
    s: save,
    v: (event) => event.repeat || addToStringOut(event.shiftKey),
  };
  bindKeys(() => keymap);
  const leaving = new AbortController();
  document.addEventListener(
    "keyup",
    (event) => (isKHeld &&= event.key.toLowerCase() !== "k"),
    leaving,
  );
  onCleanup(() => leaving.abort());

  return (
    <footer>
      <Scrubber
        clip={props.clip}
        selects={selects}
        player={player}
        filmstrip={props.filmstrip}
        hearing={props.hearing}
      />
      <div class="clock">
        <Show
          when={!isTyping()}
          fallback={<GoTo clip={props.clip} player={player} onDone={() => setTyping(false)} />}
        >
          <output aria-label="Timecode" title="Go to a timecode (=)" onClick={askWhere}>
            {timecodeAt(props.clip, player.index())}
          </output>
          <small>
            {joined(
              !props.clip.timecode && "no source timecode",
              isSound(props.clip) ? timecodeRate(props.clip) : `frame ${number(player.index())}`,
            )}
          </small>
        </Show>
      </div>
      <div class="group">
        <IconButton icon={Rewind} label="Reverse" repeats keys="J" onClick={() => shuttle(-1)} />
        <IconButton
          icon={StepBack}
          label="Previous frame"
          repeats
          keys="←"
          onClick={() => step(-1)}
        />
        <IconButton
          icon={player.speed() ? Pause : Play}
          label={player.speed() ? "Pause" : "Play"}
          keys="Space"
          onClick={playOrPause}
        />
        <IconButton
          icon={StepForward}
          label="Next frame"
          repeats
          keys="→"
          onClick={() => step(1)}
        />
        <IconButton
          icon={FastForward}
          label="Forward"
          repeats
          keys="L"
          onClick={() => shuttle(1)}
        />
      </div>
      <div class="group">
        <small>{[0, 1].includes(player.speed()) ? player.source() : `${player.speed()}×`}</small>
        <IconButton
          icon={In}
          label="Start a select"
          keys="I"
          pressed={selects.inPoint() !== undefined}
          onClick={markIn}
        />
        <IconButton icon={Out} label="End the select" keys="O" onClick={markOut} />
        <IconButton icon={Flag} label="Add a marker" keys="M" onClick={addMarker} />
        <IconButton
          icon={ListPlus}
          label="Add the select or the clip to the string-out"
          keys="V"
          onClick={addToStringOut}
        />
        <IconButton
          icon={isMuted() ? VolumeOff : Volume}
          label="Mute"
          keys="Shift+M"
          pressed={isMuted()}
          onClick={() => setMuted(!isMuted())}
        />
        <IconButton
          icon={Camera}
          label="Save a full-size still"
          keys="S"
          disabled={!props.clip.codec}
          onClick={save}
        />
      </div>
    </footer>
  );
}
