import { createSignal, Index, type JSX, onCleanup, onMount, Show } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { MarkBar } from "../log/MarkBar";
import { nearestStill, type Still } from "../state/filmstrip";
import { framesOf } from "../state/timelines";
import type { Hearing } from "./hearing";
import type { Player } from "./player";
import { type Grip, SelectEnds } from "./SelectEnds";
import { between, type Selects, withEnd } from "./selects";
import { acrossClip, Waves } from "./Waves";

const TILE_WIDTH_PX = 64;

interface Props {
  clip: ClipInfo;
  selects: Selects;
  player: Player;
  filmstrip: Still[];
  hearing: Hearing;
}

/** The whole clip from left to right: its marks, its filmstrip, and its sound. */
export function Scrubber(props: Props): JSX.Element {
  const player = props.player;
  let track!: HTMLDivElement;
  const [widthPx, setWidthPx] = createSignal(0);
  const resizes = new ResizeObserver(() => setWidthPx(track.clientWidth));
  onMount(() => resizes.observe(track));
  onCleanup(() => resizes.disconnect());

  const frames = (): number => framesOf(props.clip);
  const hasLength = (): boolean => Number.isFinite(frames());
  const scrub = (event: PointerEvent): void => {
    const box = track.getBoundingClientRect();
    if (event.buttons !== 1 || !hasLength()) return;
    track.setPointerCapture(event.pointerId);
    player.seek(((event.clientX - box.left) / box.width) * frames());
  };
  // The picture follows an end that is dragged, so the playhead says where it is.
  const [grip, setGrip] = createSignal<Grip>();
  let hasDragged = false;
  const drag = (event: PointerEvent): void => {
    hasDragged ||= grip() !== undefined && event.movementX !== 0;
    if (!grip() || hasDragged) scrub(event);
  };
  const press = (event: PointerEvent): void => {
    const held = grip();
    hasDragged = false;
    if (!held) return scrub(event);
    track.setPointerCapture(event.pointerId);
    player.seek(held.select[held.end]);
  };
  const letGo = (): void => {
    const held = grip();
    if (held && hasDragged) props.selects.moveEnd(held.end, player.index(), held.select);
    setGrip(undefined);
  };
  const openSelect = (): Mark | undefined => {
    const [held, inPoint] = [grip(), props.selects.inPoint()];
    if (held) return withEnd(held.select, held.end, player.index());
    return inPoint === undefined ? undefined : between(inPoint, player.index());
  };
  const tiles = (): string[] => {
    const length = props.filmstrip.length && Math.round(widthPx() / TILE_WIDTH_PX);
    const middle = (at: number): number => ((at + 0.5) / length) * frames();
    return Array.from({ length }, (_, at) => nearestStill(props.filmstrip, middle(at))!.url);
  };

  return (
    <div
      ref={track}
      class="scrubber"
      role="slider"
      aria-label="Position"
      aria-valuenow={player.index()}
      aria-valuemax={hasLength() ? frames() - 1 : undefined}
      style={{ "--played": `${(100 * player.index()) / Math.max(1, frames() - 1)}%` }}
      onPointerDown={press}
      onPointerMove={drag}
      onLostPointerCapture={letGo}
    >
      <MarkBar clip={props.clip} open={openSelect()} />
      <SelectEnds clip={props.clip} onGrip={setGrip} />
      <div class="progress" />
      <Show when={props.clip.codec && props.clip.thumbnail}>
        <div class="filmstrip">
          <Index each={tiles()}>
            {(url) => <i style={{ "background-image": `url(${url()})` }} />}
          </Index>
        </div>
      </Show>
      <Show when={hasLength()}>
        <Waves label="Waveform" hearing={props.hearing} spanOf={acrossClip(props.clip)} />
      </Show>
    </div>
  );
}
