import {
  createEffect,
  createMemo,
  createSignal,
  type JSX,
  on,
  onCleanup,
  Show,
  untrack,
} from "solid-js";
import { mediaAddress, request } from "../api/client";
import { Name } from "../parts/Name";
import { Thumbnail } from "../parts/Thumbnail";
import { sleep } from "../state/latest";
import { loadTimeline } from "../state/timelines";
import { copyAbsence } from "../text/absence";
import { nameOf, number, pathOf } from "../text/format";
import { timecodeAt } from "../text/timecode";
import { asTimecode, type Cut } from "./cuts";

const PICTURE_WIDTH_PX = 160;
const PLAYING_CHECK_MS = 250;
const GAPS = { partial: "Cut short", total: "Part missing" };

/** Rows take turns, so that the monitor and the player never wait behind a screenful of them. */
let lastTurn: Promise<unknown> = Promise.resolve();

/** Its words, its ends, its length, and the running time at which it starts. */
export function EntryRow(props: { cut: Cut; start: string; isPlaying: boolean }): JSX.Element {
  const [picture, setPicture] = createSignal<string>();
  const isKnown = (): boolean => props.cut.lengthS > 0;
  const status = (): string => copyAbsence(props.cut.clip) ?? props.cut.clip.status;
  // Several entries of one clip would all look alike with its thumbnail.
  const address = createMemo(() => {
    const { clip, first } = props.cut;
    const which = { index: first, width: PICTURE_WIDTH_PX };
    return isKnown() && clip.codec !== null && mediaAddress(clip, "frame", which);
  });
  createEffect(
    on(address, (url) => {
      const leaving = new AbortController();
      onCleanup(() => {
        leaving.abort();
        if (picture()) URL.revokeObjectURL(picture()!);
        setPicture(undefined);
      });
      if (!url) return;
      const load = async (): Promise<void> => {
        // Playing needs the cores more.
        while (props.isPlaying && !leaving.signal.aborted) await sleep(PLAYING_CHECK_MS);
        const { clip, last } = untrack(() => props.cut);
        const blob = await (await request(url, leaving)).blob();
        leaving.signal.throwIfAborted();
        setPicture(URL.createObjectURL(blob));
        // Its timecodes are exact only by the clip's index.
        if (clip.variable_rate || clip.frames === null)
          await loadTimeline(clip, last, leaving.signal);
      };
      lastTurn = lastTurn.then(load).catch(() => {});
    }),
  );
  return (
    <>
      <small class="ordinal">{number(props.cut.index + 1)}</small>
      <div class="picture">
        <Show when={picture()} fallback={<Thumbnail clip={props.cut.clip} />}>
          <img src={picture()} alt="" draggable={false} />
        </Show>
      </div>
      <div class="title" title={[pathOf(props.cut.clip), props.cut.entry.text].join("\n").trim()}>
        <b>
          <Name text={nameOf(props.cut.clip)} />
        </b>
        <Show when={status() !== "online"}>
          <em class={status()}>{status()}</em>
        </Show>
        <Show when={props.cut.entry.gap}>
          {(gap) => (
            <em class="missing" title="Some of its take is missing. It returns with that">
              {GAPS[gap()]}
            </em>
          )}
        </Show>
        <span>{props.cut.entry.text}</span>
      </div>
      <span class="lasts" title="Its length">
        {isKnown() ? asTimecode(props.cut.clip, props.cut.lengthS) : "–"}
      </span>
      <small class="ends" title="The source timecodes of its first and last frames">
        {isKnown() &&
          [props.cut.first, props.cut.last].map((it) => timecodeAt(props.cut.clip, it)).join(" – ")}
      </small>
      <small class="start" title="The running time at which it starts">
        at {props.start}
      </small>
    </>
  );
}
