import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { sleep } from "../state/latest";
import { framesOf, timecodeAt } from "../text/timecode";

const STEPS = 16;
const WIDTH_PX = 400;
/** A pointer that is only passing over must not start FFmpeg. */
const SETTLE_MS = 90;
/** Past this length, keyframes are close enough together to stand for the steps. */
const LONG_CLIP_S = 40;

/** Shows the frame under the pointer. Frames are fetched one at a time, the nearest first. */
export function Skim(props: { clip: ClipInfo; share: number }): JSX.Element {
  const clip = props.clip;
  const steps = Array.from({ length: Math.min(STEPS, framesOf(clip)) }, (_, step) => step);
  const [pictures, setPictures] = createSignal<Record<number, string>>({});
  const indexAt = (step: number): number => Math.floor((step / steps.length) * framesOf(clip));
  const distance = (step: number): number => Math.abs(step + 0.5 - props.share * steps.length);
  const nearest = (isLoaded: boolean): number | undefined =>
    steps
      .filter((step) => step in pictures() === isLoaded)
      .sort((a, b) => distance(a) - distance(b))[0];

  const leaving = new AbortController();
  const load = async (): Promise<void> => {
    await sleep(SETTLE_MS);
    for (let step; !leaving.signal.aborted && (step = nearest(false)) !== undefined;) {
      const near = (clip.duration_s ?? 0) > LONG_CLIP_S;
      const url = mediaAddress(clip, "frame", { index: indexAt(step), width: WIDTH_PX, near });
      const picture = await (await request(url, { signal: leaving.signal })).blob();
      setPictures({ ...pictures(), [step]: URL.createObjectURL(picture) });
    }
  };
  // The thumbnail simply stays if a frame cannot be had.
  load().catch(() => {});
  onCleanup(() => {
    leaving.abort();
    Object.values(pictures()).forEach((url) => URL.revokeObjectURL(url));
  });

  return (
    <div class="skim">
      <Show when={nearest(true) !== undefined}>
        <img src={pictures()[nearest(true)!]} alt="" draggable={false} />
        <span class="length">{timecodeAt(clip, indexAt(nearest(true)!))}</span>
      </Show>
      <i style={{ left: `${props.share * 100}%` }} />
    </div>
  );
}
