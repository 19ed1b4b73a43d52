import CircleX from "lucide-solid/icons/circle-x";
import { createEffect, type JSX, on, onCleanup, onMount, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { fraction, number } from "../text/format";
import { isZoomed } from "./options";
import type { Player } from "./player";

const MOST_WIDTH_PX = 8192;
/** A pointer that moves further than this is panning, not clicking. */
const CLICK_SLACK_PX = 4;

interface Props {
  clip: ClipInfo;
  player: Player;
  video: HTMLVideoElement;
  /** Is told the widest frame worth fetching: one that fills the stage, and is never enlarged. */
  onWidth: (widthPx: number) => void;
  /** What lies over the picture, or in its place. */
  children: JSX.Element;
}

export function Stage(props: Props): JSX.Element {
  const { clip, player } = props;
  let stage!: HTMLDivElement;
  const sides = [(clip.width ?? 1) * fraction(clip.pixel_aspect ?? "1/1"), clip.height ?? 1];
  const [width = 1, height = 1] = (clip.rotation ?? 0) % 180 ? sides.reverse() : sides;
  const measure = (): void => {
    const fit = Math.min(stage.clientWidth, (stage.clientHeight * width) / height);
    const wanted = isZoomed() ? width : Math.ceil(fit * devicePixelRatio);
    props.onWidth(Math.min(wanted, Math.round(width), MOST_WIDTH_PX));
  };
  const resizes = new ResizeObserver(measure);
  onMount(() => resizes.observe(stage));
  onCleanup(() => resizes.disconnect());
  createEffect(
    on(isZoomed, () => {
      measure();
      const { scrollWidth, scrollHeight, clientWidth, clientHeight } = stage;
      stage.scrollTo((scrollWidth - clientWidth) / 2, (scrollHeight - clientHeight) / 2);
    }),
  );

  let pannedPx = 0;
  const pan = (event: PointerEvent): void => {
    if (event.buttons !== 1 || !isZoomed()) return;
    pannedPx += Math.hypot(event.movementX, event.movementY);
    stage.scrollBy(-event.movementX, -event.movementY);
  };
  const standIn = (still = player.still()): string | undefined =>
    still?.standIn &&
    (still.standIn === "proxy"
      ? "From the proxy"
      : `From the ${still.standIn}: frame ${number(still.index)}`);

  return (
    <div class="stage">
      <div
        ref={stage}
        classList={{ frame: true, zoomed: isZoomed() }}
        style={{
          "--width": `${width / devicePixelRatio}px`,
          "--height": `${height / devicePixelRatio}px`,
        }}
        onPointerDown={() => (pannedPx = 0)}
        onPointerMove={pan}
        onClick={() => pannedPx < CLICK_SLACK_PX && player.run(player.speed() ? 0 : 1)}
      >
        <div>
          {props.video}
          <Show when={player.still()}>
            {(still) => <img src={still().url} alt="" draggable={false} />}
          </Show>
        </div>
      </div>
      {props.children}
      <Show when={standIn()}>
        <span class="stand-in">{standIn()}</span>
      </Show>
      <Show when={player.error()}>
        <div class="nothing" role="alert">
          <CircleX />
          <p>{player.error()}.</p>
        </div>
      </Show>
    </div>
  );
}
