import { createEffect, createSignal, type JSX, onCleanup, onMount } from "solid-js";
import type { Waveform } from "./waveform";

interface Props {
  label: string;
  class?: string;
  waveform: Waveform;
  channels: number[];
  /** The times that lie between two shares of its width. */
  spanOf: (from: number, to: number) => [fromS: number, toS: number];
}

/** The highest of some channels' peaks, from left to right. Its size and colour are its style's. */
export function Wave(props: Props): JSX.Element {
  let canvas!: HTMLCanvasElement;
  const [size, setSize] = createSignal<[widthPx: number, heightPx: number]>([0, 0]);
  const resizes = new ResizeObserver(() => setSize([canvas.clientWidth, canvas.clientHeight]));
  onMount(() => resizes.observe(canvas));
  onCleanup(() => resizes.disconnect());

  createEffect(() => {
    const { waveform, channels, spanOf } = props;
    const width = (canvas.width = Math.round(size()[0] * devicePixelRatio));
    const height = (canvas.height = Math.round(size()[1] * devicePixelRatio));
    const context = canvas.getContext("2d")!;
    context.fillStyle = getComputedStyle(canvas).color;
    for (let x = 0; x < width; x++) {
      const [fromS, toS] = spanOf(x / width, (x + 1) / width);
      const level = Math.max(0, ...channels.map((it) => waveform.level(it, fromS, toS)));
      // Squared, as decibels alone would make speech and room tone look much alike.
      const tall = Math.max(1, height * level ** 2);
      context.fillRect(x, (height - tall) / 2, 1, tall);
    }
  });
  return <canvas ref={canvas} class={`wave ${props.class ?? ""}`} aria-label={props.label} />;
}
