import { createEffect, createSignal, type JSX, onCleanup, Show, untrack } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { createFilmstrip, nearestStill, type Still, stillOf } from "../state/filmstrip";
import { sleep } from "../state/latest";
import { framesOf } from "../state/timelines";
import { timecodeAt } from "../text/timecode";

const STEPS = 16;
const WIDTH_PX = 400;
/** A pointer that is only passing over must not start FFmpeg. */
const SETTLE_MS = 90;
/** Past this length, keyframes are close enough together to stand for the steps. */
const LONG_CLIP_S = 40;

/** Shows the frame under the pointer, from the filmstrip or, until that is made, from the clip. */
export function Skim(props: { clip: ClipInfo; share: number }): JSX.Element {
  const clip = props.clip;
  const filmstrip = createFilmstrip(clip);
  const [fetched, setFetched] = createSignal<Still[]>([]);
  const stills = (): Still[] => (filmstrip()?.length ? filmstrip()! : fetched());
  const frames = (): number =>
    Number.isFinite(framesOf(clip)) ? framesOf(clip) : (stills().at(-1)?.index ?? 0) + 1;

  const leaving = new AbortController();
  /** One at a time, the nearest first. */
  const fetchFrames = async (): Promise<void> => {
    const count = Math.min(STEPS, frames());
    const steps = Array.from({ length: count }, (_, step) => step);
    const distance = (step: number): number => Math.abs(step + 0.5 - props.share * count);
    await sleep(SETTLE_MS);
    while (!leaving.signal.aborted && steps.length > 0) {
      const step = steps.sort((a, b) => distance(b) - distance(a)).pop()!;
      const index = Math.floor((step / count) * frames());
      const near = (clip.duration_s ?? 0) > LONG_CLIP_S;
      const url = mediaAddress(clip, "frame", { index, width: WIDTH_PX, near });
      const still = await stillOf(await request(url, leaving));
      setFetched([...fetched(), still]);
    }
  };
  createEffect(() => {
    // The thumbnail simply stays if a frame cannot be had.
    if (filmstrip()?.length === 0 && clip.status === "online") untrack(fetchFrames).catch(() => {});
  });
  onCleanup(() => {
    leaving.abort();
    fetched().forEach((still) => URL.revokeObjectURL(still.url));
  });

  return (
    <div class="skim">
      <Show when={nearestStill(stills(), props.share * frames())}>
        {(still) => (
          <>
            <img src={still().url} alt="" draggable={false} />
            <span class="length">{timecodeAt(clip, still().index, still().timeS)}</span>
          </>
        )}
      </Show>
      <Show when={stills().length > 0 || clip.status === "online"}>
        <i style={{ left: `${props.share * 100}%` }} />
      </Show>
    </div>
  );
}
