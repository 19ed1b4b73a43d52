import ArrowLeft from "lucide-solid/icons/arrow-left";
import ChevronDown from "lucide-solid/icons/chevron-down";
import ChevronUp from "lucide-solid/icons/chevron-up";
import CircleX from "lucide-solid/icons/circle-x";
import { createEffect, createSignal, type JSX, on, onCleanup, onMount, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { total } from "../state/results";
import { focused } from "../state/selection";
import { codecName, fraction, frameSize, joined, nameOf, number, rate } from "../text/format";
import { close, neighbour, setWantedFrame, wantedFrame } from "./actions";
import { createPlayer } from "./player";
import { Transport } from "./Transport";

/** The widest frame worth fetching: one that fills the stage, and is never enlarged. */
function fittingWidthPx(clip: ClipInfo, stage: HTMLElement): number {
  const sides = [(clip.width ?? 1) * fraction(clip.pixel_aspect ?? "1/1"), clip.height ?? 1];
  const [width, height] = ((clip.rotation ?? 0) % 180 ? sides.reverse() : sides) as [
    number,
    number,
  ];
  const fit = Math.min(stage.clientWidth, (stage.clientHeight * width) / height) * devicePixelRatio;
  return Math.ceil(Math.min(fit, width, 4096));
}

export function Viewer(props: { clip: ClipInfo }): JSX.Element {
  const clip = props.clip;
  let stage!: HTMLDivElement;
  let video!: HTMLVideoElement;
  const [widthPx, setWidthPx] = createSignal(0);
  const player = createPlayer(clip, () => video, widthPx);
  createEffect(
    on(wantedFrame, (frame) => {
      if (frame !== undefined) player.seek(frame);
      setWantedFrame(undefined);
    }),
  );
  const resizes = new ResizeObserver(() => setWidthPx(fittingWidthPx(clip, stage)));
  onMount(() => resizes.observe(stage));
  onCleanup(() => resizes.disconnect());

  return (
    <section
      class="viewer"
      aria-label="Viewer"
      data-source={player.source()}
      data-frame={player.still()?.index}
    >
      <header>
        <IconButton icon={ArrowLeft} label="Back" keys="Esc" onClick={close} />
        <b>{nameOf(props.clip)}</b>
        <small>
          {joined(
            codecName(clip.codec),
            frameSize(clip),
            clip.frame_rate && `${rate(clip)} fps`,
            clip.lut,
            clip.approximate_colour && "approximate colour",
            props.clip.status === "offline" && props.clip.proxy && "offline, showing its proxy",
          )}
        </small>
        <small>{`${number((focused()?.index ?? 0) + 1)} of ${number(total())}`}</small>
        <IconButton icon={ChevronUp} label="Previous clip" keys="↑" onClick={() => neighbour(-1)} />
        <IconButton icon={ChevronDown} label="Next clip" keys="↓" onClick={() => neighbour(1)} />
      </header>
      <div ref={stage} class="stage" onClick={() => player.run(player.speed() ? 0 : 1)}>
        <video ref={video} playsinline />
        <Show when={player.still()}>
          {(still) => <img src={still().url} alt="" draggable={false} />}
        </Show>
        <Show when={player.error()}>
          <div class="nothing" role="alert">
            <CircleX />
            <p>{player.error()}.</p>
          </div>
        </Show>
      </div>
      <Transport clip={clip} player={player} video={() => video} />
    </section>
  );
}
