import { createEffect, createSignal, type JSX, Show } from "solid-js";
import { mediaAddress } from "../api/client";
import type { ClipInfo } from "../api/types";
import { MarkBar } from "../log/MarkBar";
import { Name } from "../parts/Name";
import { Thumbnail } from "../parts/Thumbnail";
import { loadTimesOfMarks } from "../state/timelines";
import { copyAbsence, hasDamagedCopy, isProxyOutdated, proxyAbsence } from "../text/absence";
import { codecName, frameSize, joined, length, nameOf, pathOf, rate, stars } from "../text/format";
import { certaintyHint, isSound, slateText, tracksText } from "../text/sound";
import { timecodeAt } from "../text/timecode";
import { itemAttributes } from "./item";
import { Skim } from "./Skim";

export function Tile(props: { clip: ClipInfo; index: number }): JSX.Element {
  const [share, setShare] = createSignal<number>();
  const canSkim = ({ codec, thumbnail, error } = props.clip): boolean =>
    codec !== null && thumbnail !== null && error === null;
  const summary = (clip = props.clip): string =>
    (isSound(clip)
      ? joined(slateText(clip), tracksText(clip))
      : joined(codecName(clip.codec), frameSize(clip), rate(clip))) || "Cannot be read";
  const found = () => props.clip.marks.find((mark) => mark.frame === props.clip.found_at);
  createEffect(() => found() && props.clip.variable_rate && loadTimesOfMarks(props.clip));

  return (
    <div class="tile" role="option" {...itemAttributes(props.clip, props.index)}>
      <div
        class="picture"
        onPointerMove={(event) => {
          const box = event.currentTarget.getBoundingClientRect();
          setShare((event.clientX - box.left) / box.width);
        }}
        onPointerLeave={() => setShare(undefined)}
      >
        <Thumbnail clip={props.clip} />
        <Show when={share() !== undefined && canSkim() && mediaAddress(props.clip, "frame")} keyed>
          {(_address) => <Skim clip={props.clip} share={share() ?? 0} />}
        </Show>
        <div class="badges">
          <Show when={props.clip.status !== "online"}>
            <span class={props.clip.status}>{props.clip.status}</span>
          </Show>
          <Show when={copyAbsence(props.clip)}>
            {(absence) => <span class={absence()}>This copy {absence()}</span>}
          </Show>
          <Show when={hasDamagedCopy(props.clip)}>
            <span class="damaged">Damaged copy</span>
          </Show>
          <Show when={props.clip.synced_sound}>
            {(pair) => (
              <span
                class={pair().certainty === "doubtful" ? "doubtful" : undefined}
                title={certaintyHint(pair())}
              >
                {pair().certainty === "doubtful" ? "Sync doubtful" : "Synced"}
              </span>
            )}
          </Show>
          <Show when={props.clip.circled}>
            <span>Circled</span>
          </Show>
          <Show when={props.clip.hdr}>
            <span>HDR</span>
          </Show>
          <Show when={props.clip.lut}>
            <span>LUT</span>
          </Show>
          <Show when={props.clip.approximate_colour}>
            <span title="Its colour is estimated from the picture">≈ Colour</span>
          </Show>
          <Show when={props.clip.proxy}>
            <Show when={isProxyOutdated(props.clip)} fallback={<span class="proxy">Proxy</span>}>
              <span class="outdated" title="It has an earlier reel, timecode or date">
                Proxy outdated
              </span>
            </Show>
          </Show>
          <Show when={proxyAbsence(props.clip)}>
            {(absence) => <span class={absence()}>Proxy {absence()}</span>}
          </Show>
        </div>
        <span class="stars">{stars(props.clip.rating)}</span>
        <Show when={props.clip.marks.length > 0}>
          <MarkBar clip={props.clip} />
        </Show>
        <span class="length">{length(props.clip.duration_s)}</span>
      </div>
      <b title={pathOf(props.clip)}>
        <Name text={nameOf(props.clip)} />
      </b>
      <Show when={found()} fallback={<small>{summary()}</small>}>
        {(mark) => (
          <small class="found">{joined(timecodeAt(props.clip, mark().frame), mark().text)}</small>
        )}
      </Show>
    </div>
  );
}
