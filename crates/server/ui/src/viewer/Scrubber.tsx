import { createEffect, createSignal, Index, type JSX, onCleanup, onMount, Show } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { MarkBar } from "../log/MarkBar";
import { nearestStill, type Still } from "../state/filmstrip";
import { framesOf, timeOf } from "../state/timelines";
import type { Player } from "./player";
import { type Grip, SelectEnds } from "./SelectEnds";
import { between, type Selects, withEnd } from "./selects";
import type { Waveform } from "./waveform";

const TILE_WIDTH_PX = 64;
const WAVE_HEIGHT_PX = 28;

interface Props {
  clip: ClipInfo;
  selects: Selects;
  player: Player;
  filmstrip: Still[];
  waveform: Waveform;
}

/** The whole clip from left to right: its marks, its filmstrip, and the sound that is heard. */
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

  function draw(canvas: HTMLCanvasElement): void {
    const { channels, level } = props.waveform;
    const all = Array.from({ length: channels }, (_, channel) => channel);
    const heard = player.solo().length > 0 ? player.solo() : all;
    const width = (canvas.width = Math.round(widthPx() * devicePixelRatio));
    const height = (canvas.height = Math.round(WAVE_HEIGHT_PX * devicePixelRatio));
    const context = canvas.getContext("2d")!;
    context.fillStyle = getComputedStyle(canvas).color;
    for (let x = 0; x < width; x++) {
      const first = Math.floor((x / width) * frames());
      const end = Math.max(first + 1, Math.floor(((x + 1) / width) * frames()));
      const [fromS, toS] = [timeOf(props.clip, first), timeOf(props.clip, end)];
      // Squared, as decibels alone would make speech and room tone look much alike.
      const tall = Math.max(1, height * Math.max(...heard.map((it) => level(it, fromS, toS))) ** 2);
      context.fillRect(x, (height - tall) / 2, 1, tall);
    }
  }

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
      <Show when={props.clip.thumbnail}>
        <div class="filmstrip">
          <Index each={tiles()}>
            {(url) => <i style={{ "background-image": `url(${url()})` }} />}
          </Index>
        </div>
      </Show>
      <Show when={props.waveform.channels > 0 && hasLength()}>
        <canvas aria-label="Waveform" ref={(canvas) => createEffect(() => draw(canvas))} />
      </Show>
    </div>
  );
}
