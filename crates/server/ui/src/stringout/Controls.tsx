import In from "lucide-solid/icons/arrow-right-from-line";
import Out from "lucide-solid/icons/arrow-right-to-line";
import Pause from "lucide-solid/icons/pause";
import Play from "lucide-solid/icons/play";
import SkipBack from "lucide-solid/icons/skip-back";
import SkipForward from "lucide-solid/icons/skip-forward";
import StepBack from "lucide-solid/icons/step-back";
import StepForward from "lucide-solid/icons/step-forward";
import Trash from "lucide-solid/icons/trash";
import Volume from "lucide-solid/icons/volume-2";
import VolumeOff from "lucide-solid/icons/volume-x";
import { createMemo, Index, type JSX, Show } from "solid-js";
import { bindKeys, type Keymap } from "../input/keyboard";
import { IconButton } from "../parts/IconButton";
import { Thumbnail } from "../parts/Thumbnail";
import { inTurn } from "../state/turns";
import { timecodeAt } from "../text/timecode";
import { CameraSwitch } from "../viewer/CameraSwitch";
import { isMuted, setMuted, toggleCameraSound } from "../viewer/options";
import { entries } from "./changes";
import { asTimecode, type Contents, type Cut, runningTimeS } from "./cuts";
import type { Editing, End } from "./editing";
import type { Playhead } from "./playhead";
import { TrimBar } from "./TrimBar";

/** An entry that is a smaller share of the whole would be too thin to see, so a few stand for all. */
const LEAST_SHARE = 1 / 200;

interface Props {
  cut: Cut;
  contents: Contents;
  playhead: Playhead;
  editing: Editing;
  onDrag: (frame: number | undefined) => void;
}

/** All that lies under the picture, with its keys. */
export function Controls(props: Props): JSX.Element {
  const { contents, playhead, editing } = props;
  const { cuts } = contents;
  const isPaused = (): boolean => playhead.state() === "paused";
  const playOrPause = (): void => (isPaused() ? playhead.play() : playhead.pause());
  const neighbour = (step: number, shiftKey = false): void =>
    editing.choose(cuts()[props.cut.index + step], { shiftKey });
  const trimHere = (end: End): void => void editing.trim(props.cut, end, playhead.frame());
  const hasPairs = createMemo(() => cuts().some((it) => it.clip.synced_sound));
  const keymap: Keymap = {
    " ": playOrPause,
    k: playhead.pause,
    l: () => isPaused() && playhead.play(),
    m: (event) => event.shiftKey && setMuted(!isMuted()),
    h: () => hasPairs() && toggleCameraSound(),
    ArrowLeft: (event) => playhead.step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => playhead.step(event.shiftKey ? 10 : 1),
    ArrowUp: (event) => neighbour(-1, event.shiftKey),
    ArrowDown: (event) => neighbour(1, event.shiftKey),
    Home: ({ shiftKey }) => editing.choose(cuts()[0], { shiftKey }),
    End: ({ shiftKey }) => editing.choose(cuts().at(-1), { shiftKey }),
    "Mod+a": editing.chooseAll,
    "Mod+ArrowUp": () => editing.moveBy(-1),
    "Mod+ArrowDown": () => editing.moveBy(1),
    "Mod+Home": () => editing.moveTo(0),
    "Mod+End": () => editing.moveTo(cuts().length),
    Delete: (event) => event.repeat || editing.remove(),
    Backspace: (event) => event.repeat || editing.remove(),
    i: () => trimHere("first"),
    o: () => trimHere("last"),
    "[": () => editing.goToEnd("first"),
    "]": () => editing.goToEnd("last"),
    ",": () => editing.nudge(-1),
    ".": () => editing.nudge(1),
    "<": () => editing.nudge(-10),
    ">": () => editing.nudge(10),
  };
  bindKeys(() => keymap);

  return (
    <footer>
      <TrimBar cut={props.cut} playhead={playhead} editing={editing} onDrag={props.onDrag} />
      <Overview cut={props.cut} contents={contents} playhead={playhead} />
      <div class="clock">
        <output aria-label="Running time">
          {asTimecode(cuts()[0]?.clip ?? props.cut.clip, runningTimeS(props.cut, playhead.frame()))}
        </output>
        <small>source {timecodeAt(props.cut.clip, playhead.frame())}</small>
      </div>
      <div class="group">
        <IconButton
          icon={SkipBack}
          label="Previous entry"
          repeats
          keys="↑"
          onClick={() => neighbour(-1)}
        />
        <IconButton
          icon={StepBack}
          label="Previous frame"
          repeats
          keys="←"
          onClick={() => playhead.step(-1)}
        />
        <IconButton
          icon={isPaused() ? Play : Pause}
          label={isPaused() ? "Play" : "Pause"}
          keys="Space"
          onClick={playOrPause}
        />
        <IconButton
          icon={StepForward}
          label="Next frame"
          repeats
          keys="→"
          onClick={() => playhead.step(1)}
        />
        <IconButton
          icon={SkipForward}
          label="Next entry"
          repeats
          keys="↓"
          onClick={() => neighbour(1)}
        />
      </div>
      <div class="group">
        <IconButton
          icon={In}
          label="Start it here"
          keys="I"
          onClick={() => inTurn(() => trimHere("first"))}
        />
        <IconButton
          icon={Out}
          label="End it here"
          keys="O"
          onClick={() => inTurn(() => trimHere("last"))}
        />
        <IconButton
          icon={Trash}
          label={`Remove ${entries(editing.chosen().size)}`}
          keys="Delete"
          onClick={() => inTurn(editing.remove)}
        />
        <Show when={hasPairs()}>
          <CameraSwitch />
        </Show>
        <IconButton
          icon={isMuted() ? VolumeOff : Volume}
          label="Mute"
          keys="Shift+M"
          pressed={isMuted()}
          onClick={() => setMuted(!isMuted())}
        />
      </div>
    </footer>
  );
}

/** The whole string-out from left to right, to scrub through. */
function Overview(props: Pick<Props, "cut" | "contents" | "playhead">): JSX.Element {
  const { contents, playhead } = props;
  const share = (timeS: number): string => `${(100 * timeS) / (contents.lengthS() || 1)}%`;
  const timeS = (): number => runningTimeS(props.cut, playhead.frame());
  const leastS = (): number => contents.lengthS() * LEAST_SHARE;
  const slotAt = (atS: number): number => Math.ceil(atS / leastS());
  const wide = createMemo(() =>
    contents.cuts().filter((it) => slotAt(it.startS) < slotAt(it.startS + it.lengthS)),
  );
  const scrub = (event: PointerEvent & { currentTarget: HTMLElement }): void => {
    const box = event.currentTarget.getBoundingClientRect();
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    playhead.goToTime(((event.clientX - box.left) / box.width) * contents.lengthS());
  };
  return (
    <div
      class="scrubber"
      role="slider"
      aria-label="Position"
      aria-valuenow={timeS()}
      aria-valuemax={contents.lengthS()}
      style={{ "--played": share(timeS()) }}
      onPointerDown={scrub}
      onPointerMove={scrub}
    >
      <div class="overview">
        <Index each={wide()}>
          {(cut) => (
            <div
              classList={{ picture: true, current: cut().index === props.cut.index }}
              style={{ left: share(cut().startS), width: share(Math.max(cut().lengthS, leastS())) }}
            >
              <Thumbnail clip={cut().clip} />
            </div>
          )}
        </Index>
      </div>
    </div>
  );
}
