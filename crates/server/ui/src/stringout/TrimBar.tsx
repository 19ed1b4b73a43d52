import Left from "lucide-solid/icons/chevron-left";
import Right from "lucide-solid/icons/chevron-right";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { IconButton } from "../parts/IconButton";
import { fpsOf, framesOf } from "../state/timelines";
import { inTurn } from "../state/turns";
import { timecodeAt } from "../text/timecode";
import type { Cut } from "./cuts";
import type { Editing, End } from "./editing";
import type { Playhead } from "./playhead";

/** On each side of an entry, the bar has half its length of the clip, and no less than this. */
const LEAST_MARGIN_S = 2;
const WORDS = { first: "start", last: "end" };

interface Props {
  cut: Cut;
  playhead: Playhead;
  editing: Editing;
  /** Is told the frame under an end that is being dragged, and then that there is none. */
  onDrag: (frame: number | undefined) => void;
}

/** The playhead's entry and some of its clip on each side, with a handle at each end. */
export function TrimBar(props: Props): JSX.Element {
  const { playhead, editing } = props;
  let track!: HTMLDivElement;
  const [drag, setDrag] = createSignal<{ end: End; frame: number; fromX: number; of: Cut }>();
  const ends = (held = drag()): Record<End, number> => ({
    first: props.cut.first,
    last: props.cut.last,
    ...(held && { [held.end]: held.frame }),
  });
  const shown = createMemo(() => {
    const { clip, first, last } = props.cut;
    const margin = Math.ceil(Math.max((last - first) / 2, LEAST_MARGIN_S * fpsOf(clip)));
    const from = Math.max(0, first - margin);
    return { from, frames: Math.min(last + 1 + margin, framesOf(clip)) - from };
  });
  const share = (frame: number): string => `${(100 * (frame - shown().from)) / shown().frames}%`;
  const framesIn = (px: number): number => (px / track.clientWidth) * shown().frames;

  function grip(end: End, event: PointerEvent): void {
    if (event.button !== 0) return;
    editing.goToEnd(end);
    setDrag({ end, frame: props.cut[end], fromX: event.clientX, of: props.cut });
  }
  function follow(event: PointerEvent): void {
    const held = drag();
    if (event.buttons !== 1) return;
    track.setPointerCapture(event.pointerId);
    if (!held) {
      const x = event.clientX - track.getBoundingClientRect().left;
      return playhead.goTo(props.cut, shown().from + Math.floor(framesIn(x)));
    }
    const wanted = held.of[held.end] + Math.round(framesIn(event.clientX - held.fromX));
    const frame = editing.allowed(held.of, held.end, wanted);
    setDrag({ ...held, frame });
    props.onDrag(frame);
  }
  async function letGo(): Promise<void> {
    const held = drag();
    if (!held) return;
    // It stays where it was dropped until the library has it there.
    await editing.trim(held.of, held.end, held.frame);
    if (drag() !== held) return;
    setDrag(undefined);
    props.onDrag(undefined);
  }

  const EndControl = (own: { end: End; keys: string }): JSX.Element => (
    <div class="group">
      <IconButton
        icon={Left}
        label={`Move the ${WORDS[own.end]} a frame earlier`}
        keys={`${own.keys}, then comma`}
        repeats
        onClick={() => inTurn(() => editing.nudge(-1, own.end))}
      />
      <button
        type="button"
        class="quiet"
        title={`Go to the ${WORDS[own.end]} (${own.keys})`}
        aria-label={`The ${WORDS[own.end]}`}
        aria-pressed={editing.end() === own.end}
        onClick={() => editing.goToEnd(own.end)}
      >
        {timecodeAt(props.cut.clip, ends()[own.end])}
      </button>
      <IconButton
        icon={Right}
        label={`Move the ${WORDS[own.end]} a frame later`}
        keys={`${own.keys}, then full stop`}
        repeats
        onClick={() => inTurn(() => editing.nudge(1, own.end))}
      />
    </div>
  );

  return (
    <div class="trim" inert={props.cut.lengthS === 0}>
      <EndControl end="first" keys="[" />
      <div
        ref={track}
        class="track"
        style={{ "--from": share(ends().first), "--to": share(ends().last + 1) }}
        onPointerDown={follow}
        onPointerMove={follow}
        onLostPointerCapture={() => void letGo()}
      >
        <Show when={props.cut.lengthS > 0}>
          <i class="taken" />
          <i class="now" style={{ left: share((drag()?.frame ?? playhead.frame()) + 0.5) }} />
          <For each={["first", "last"] as const}>
            {(end) => (
              <i
                classList={{ grip: true, [end]: true, held: editing.end() === end }}
                title={`Drag to move the ${WORDS[end]}`}
                onPointerDown={(event) => grip(end, event)}
              />
            )}
          </For>
        </Show>
      </div>
      <EndControl end="last" keys="]" />
    </div>
  );
}
