import AudioLines from "lucide-solid/icons/audio-lines";
import CircleX from "lucide-solid/icons/circle-x";
import {
  createEffect,
  createMemo,
  createSignal,
  type JSX,
  onCleanup,
  onMount,
  Show,
} from "solid-js";
import { mediaAddress, reasonOf, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { type Still, stillOf } from "../state/filmstrip";
import { latestOnly } from "../state/latest";
import { withoutPath } from "../text/format";
import { SoundNotice } from "../viewer/CameraSwitch";
import { lookOf } from "../viewer/options";
import { faultOf } from "./cuts";
import { clearStage } from "./decks";
import type { Playhead } from "./playhead";

/** So that resizing the window does not start a decoder at every width. */
const WIDTH_STEP_PX = 160;

interface Props {
  playhead: Playhead;
  /** It holds the video elements. */
  decks: HTMLElement;
  /** A frame of the playhead's clip to show in place of its own, as when an end is dragged. */
  frame: number | undefined;
}

/** The picture: an exact still while paused, and the decks while playing. */
export function Monitor(props: Props): JSX.Element {
  const { playhead, decks } = props;
  let stage!: HTMLDivElement;
  const [widthPx, setWidthPx] = createSignal(0);
  const [still, setStill] = createSignal<Still>();
  const [error, setError] = createSignal<string>();
  const resizes = new ResizeObserver(() =>
    setWidthPx(Math.ceil((stage.clientWidth * devicePixelRatio) / WIDTH_STEP_PX) * WIDTH_STEP_PX),
  );
  onMount(() => resizes.observe(stage));
  const closing = new AbortController();

  function show(next?: Still, problem?: string): void {
    if (still()) URL.revokeObjectURL(still()!.url);
    setStill(next);
    setError(problem?.replace(/\.$/, ""));
  }

  const wanted = createMemo(
    () => {
      const cut = playhead.cut();
      if (!cut || playhead.state() !== "paused" || widthPx() === 0) return undefined;
      const [clip, fault] = [cut.clip, faultOf(cut) ?? (cut.clip.codec ? null : cut.clip.error)];
      const fullPx = ((clip.rotation ?? 0) % 180 ? clip.height : clip.width) ?? Infinity;
      const which = { index: props.frame ?? playhead.frame(), width: Math.min(widthPx(), fullPx) };
      return { clip, fault, url: mediaAddress(clip, "frame", { ...which, ...lookOf(clip) }) };
    },
    undefined,
    { equals: (a, b) => a?.url === b?.url && a?.fault === b?.fault },
  );
  // One request at a time and always for the latest frame, so that scrubbing never falls behind.
  const fetchStill = latestOnly<{ clip: ClipInfo; fault: string | null; url: string }>(
    async ({ clip, fault, url }) => {
      try {
        if (fault) throw new Error(fault);
        show(clip.codec ? await stillOf(await request(url, closing)) : undefined);
      } catch (cause) {
        show(undefined, withoutPath(clip, reasonOf(cause)));
      }
      if (playhead.state() === "playing") show();
      else if (playhead.state() === "paused") clearStage(decks);
    },
  );
  createEffect(() => wanted() && fetchStill(wanted()!));
  createEffect(() => playhead.state() === "playing" && (still() || error()) && show());
  onCleanup(() => {
    resizes.disconnect();
    closing.abort();
    clearStage(decks);
    show();
  });

  return (
    <div
      ref={stage}
      class="stage"
      data-frame={still()?.index}
      onClick={() => (playhead.state() === "paused" ? playhead.play() : playhead.pause())}
    >
      {decks}
      <Show when={still()}>{(it) => <img src={it().url} alt="" draggable={false} />}</Show>
      <Show when={still()?.standIn}>
        <span class="stand-in">From the proxy</span>
      </Show>
      <SoundNotice clip={playhead.cut()?.clip} />
      <Show when={!error() && playhead.cut()?.clip.codec === null}>
        <div class="nothing sound">
          <AudioLines />
        </div>
      </Show>
      <Show when={error()}>
        <div class="nothing" role="alert">
          <CircleX />
          <p>{error()}.</p>
        </div>
      </Show>
    </div>
  );
}
