import { createMemo, type JSX, Show } from "solid-js";
import { mediaAddress } from "../api/client";
import { Name } from "../parts/Name";
import { Thumbnail } from "../parts/Thumbnail";
import { createPicture } from "../state/pictures";
import { loadTimeline } from "../state/timelines";
import { copyAbsence } from "../text/absence";
import { nameOf, number, pathOf } from "../text/format";
import { timecodeAt } from "../text/timecode";
import { asTimecode, type Cut } from "./cuts";

const PICTURE_WIDTH_PX = 160;
const GAPS = { partial: "Cut short", total: "Part missing" };

/** Its words, its ends, its length, and the running time at which it starts. */
export function EntryRow(props: { cut: Cut; start: string; isPlaying: boolean }): JSX.Element {
  const isKnown = (): boolean => props.cut.lengthS > 0;
  const status = (): string => copyAbsence(props.cut.clip) ?? props.cut.clip.status;
  // Several entries of one clip would all look alike with its thumbnail.
  const address = createMemo(() => {
    const { clip, first } = props.cut;
    const which = { index: first, width: PICTURE_WIDTH_PX };
    return isKnown() && clip.codec !== null && mediaAddress(clip, "frame", which);
  });
  const picture = createPicture(address, {
    place: () => props.cut.index,
    isHeldUp: () => props.isPlaying,
    // Its timecodes are exact only by the clip's index.
    async after(signal) {
      const { clip, last } = props.cut;
      if (clip.variable_rate || clip.frames === null) await loadTimeline(clip, last, signal);
    },
  });
  return (
    <>
      <small class="ordinal">{number(props.cut.index + 1)}</small>
      <div class="picture">
        <Show when={picture()} fallback={<Thumbnail clip={props.cut.clip} />}>
          <img src={picture()!.url} alt="" draggable={false} />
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
