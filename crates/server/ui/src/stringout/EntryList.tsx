import {
  createEffect,
  createMemo,
  createSignal,
  For,
  type JSX,
  on,
  onCleanup,
  onMount,
  Show,
} from "solid-js";
import { showMenu } from "../parts/Menu";
import { copyPath } from "../state/files";
import { inTurn } from "../state/turns";
import { pathOf } from "../text/format";
import { entries } from "./changes";
import { asTimecode, type Cut } from "./cuts";
import type { Editing } from "./editing";
import { EntryRow } from "./EntryRow";
import type { Playhead } from "./playhead";

/** As in `stringout.css`. */
const ROW_PX = 52;
const SPARE_ROWS = 4;
/** A pointer that moves further than this is dragging, not clicking. */
const CLICK_SLACK_PX = 5;
/** A drag this near the top or the bottom scrolls the list. */
const EDGE_PX = 30;

/** The entries in order. Only the rows on screen exist. */
export function EntryList(props: {
  cuts: Cut[];
  playhead: Playhead;
  editing: Editing;
}): JSX.Element {
  const { playhead, editing } = props;
  let list!: HTMLDivElement;
  const [view, setView] = createSignal({ topPx: 0, roomPx: 0 });
  const measure = (): unknown => setView({ topPx: list.scrollTop, roomPx: list.clientHeight });
  const resizes = new ResizeObserver(measure);
  onMount(() => resizes.observe(list));
  onCleanup(() => resizes.disconnect());
  /** By entry, so that a row keeps its picture when it is moved. */
  const shown = createMemo(() => {
    const { topPx, roomPx } = view();
    const from = Math.max(0, Math.floor(topPx / ROW_PX) - SPARE_ROWS);
    const cuts = props.cuts.slice(from, Math.ceil((topPx + roomPx) / ROW_PX) + SPARE_ROWS);
    return new Map(cuts.map((it) => [it.entry.id, it]));
  });
  const place = createMemo(() => playhead.cut()?.index ?? 0);
  createEffect(
    on(place, (index) => {
      const lowestPx = (index + 1) * ROW_PX - list.clientHeight;
      list.scrollTop = Math.max(lowestPx, Math.min(list.scrollTop, index * ROW_PX));
    }),
  );

  /** The place before which the chosen entries would be dropped. */
  const [dropAt, setDropAt] = createSignal<number>();
  let press: { cut: Cut; fromY: number; y: number; isPlain: boolean } | undefined;
  function aim(): void {
    if (!press) return;
    const { top, bottom } = list.getBoundingClientRect();
    const beyondPx = Math.min(0, press.y - top - EDGE_PX) + Math.max(0, press.y - bottom + EDGE_PX);
    list.scrollTop += beyondPx / 3;
    const at = Math.round(
      (Math.max(top, Math.min(press.y, bottom)) - top + list.scrollTop) / ROW_PX,
    );
    setDropAt(Math.min(at, props.cuts.length));
    requestAnimationFrame(aim);
  }
  function take(cut: Cut, event: PointerEvent): void {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey);
    // Pressing one of several that are chosen may be the start of dragging them all.
    if (!isPlain || !editing.chosen().has(cut.entry.id)) editing.choose(cut, event);
    if (event.button === 0) press = { cut, fromY: event.clientY, y: event.clientY, isPlain };
  }
  function drag(event: PointerEvent): void {
    if (event.buttons !== 1) press = undefined;
    if (!press) return;
    press.y = event.clientY;
    if (dropAt() !== undefined || Math.abs(press.y - press.fromY) < CLICK_SLACK_PX) return;
    list.setPointerCapture(event.pointerId);
    aim();
  }
  function letGo(event: PointerEvent): void {
    const [held, isDrop] = [press, dropAt() !== undefined];
    if (held && isDrop) {
      held.y = event.clientY;
      aim();
      const at = dropAt()!;
      // Another process may have removed it, and the choice then passed to its neighbour.
      inTurn(() => editing.chosen().has(held.cut.entry.id) && editing.moveTo(at));
    } else if (held?.isPlain) editing.choose(held.cut);
    giveUp();
  }
  function giveUp(): void {
    press = undefined;
    setDropAt(undefined);
  }
  onCleanup(giveUp);

  function showEntryMenu(cut: Cut, event: MouseEvent): void {
    const chosen = editing.chosen().size;
    const playFromIt = (): void => {
      playhead.goTo(cut);
      playhead.play();
    };
    event.preventDefault();
    showMenu(event, [
      [{ label: "Play from here", act: playFromIt }],
      [
        { label: "Move to the start", keys: "Ctrl+Home", act: () => editing.moveTo(0) },
        {
          label: "Move to the end",
          keys: "Ctrl+End",
          act: () => editing.moveTo(props.cuts.length),
        },
        { label: `Remove ${entries(chosen)}`, keys: "Delete", act: editing.remove },
      ],
      [chosen === 1 && { label: "Copy the path", act: () => copyPath(pathOf(cut.clip)) }],
    ]);
  }

  return (
    <div
      ref={list}
      classList={{ entries: true, dragging: dropAt() !== undefined }}
      role="listbox"
      aria-label="Entries"
      aria-multiselectable="true"
      tabindex="-1"
      onScroll={measure}
      onPointerMove={drag}
      onPointerUp={letGo}
      onPointerCancel={giveUp}
    >
      <div style={{ height: `${props.cuts.length * ROW_PX}px` }}>
        <For each={[...shown().keys()]}>
          {(id) => {
            const cut = createMemo<Cut>((last) => shown().get(id) ?? last, shown().get(id)!);
            return (
              <div
                class="cut"
                role="option"
                data-entry={id}
                data-repeats
                aria-selected={editing.chosen().has(id)}
                aria-current={playhead.cut()?.entry.id === id}
                style={{ top: `${cut().index * ROW_PX}px` }}
                onPointerDown={(event) => take(cut(), event)}
                onDblClick={playhead.play}
                onContextMenu={(event) => showEntryMenu(cut(), event)}
              >
                <EntryRow
                  isPlaying={playhead.state() !== "paused"}
                  cut={cut()}
                  start={asTimecode((props.cuts[0] ?? cut()).clip, cut().startS)}
                />
              </div>
            );
          }}
        </For>
        <Show when={dropAt() !== undefined}>
          <hr style={{ top: `${Math.max(1, dropAt()! * ROW_PX)}px` }} />
        </Show>
      </div>
    </div>
  );
}
