import Eye from "lucide-solid/icons/eye";
import Quote from "lucide-solid/icons/message-square-quote";
import { createMemo, type JSX, Show } from "solid-js";
import { mediaAddress } from "../api/client";
import { Name } from "../parts/Name";
import { Thumbnail } from "../parts/Thumbnail";
import { clickMoment, moveToMoment, openMoment } from "../state/choosing";
import { layout } from "../state/layout";
import { type Hit, hitAt } from "../state/moments";
import { createPicture } from "../state/pictures";
import { momentChoice } from "../state/selection";
import { fpsOf } from "../state/timelines";
import { inTurn } from "../state/turns";
import { copyAbsence } from "../text/absence";
import { length, nameOf, pathOf, stars } from "../text/format";
import { timecodeAt } from "../text/timecode";
import { lastWords, spaceBetween } from "../text/words";
import { showMomentMenu } from "./actions";

const PICTURE_WIDTH_PX = 400;
/** A picture this near to a phrase will do for it. */
const SPEECH_SLACK_S = 2;
/** Any more could push the match itself out of sight. */
const MOST_LETTERS_BEFORE = 26;

export function MomentTile(props: { hit: Hit; place: number }): JSX.Element {
  const clip = () => props.hit.clip;
  const address = createMemo(() => {
    const which = { index: props.hit.frame, width: PICTURE_WIDTH_PX };
    return clip().codec !== null && mediaAddress(clip(), "moment", which);
  });
  const picture = createPicture(address, {
    place: () => props.place,
    isHeldUp: () => layout.viewer,
  });
  /** Without its drive, the nearest picture that is kept may well be of another shot. */
  const elsewhere = ({ frame, first_frame, last_frame, text } = props.hit): string | undefined => {
    if (picture() === null && clip().thumbnail) return "Clip’s thumbnail";
    const [shown, slack] = [picture()?.index ?? frame, text ? SPEECH_SLACK_S * fpsOf(clip()) : 0];
    if (shown >= first_frame - slack && shown <= last_frame + slack) return undefined;
    const distance = length(Math.abs(shown - frame) / fpsOf(clip()));
    return `Picture ${distance} ${shown < frame ? "earlier" : "later"}`;
  };
  /** Of its frame, where the rate cannot tell. A word's own time lies somewhere inside that frame. */
  const startS = ({ frame, time_s } = props.hit): number | undefined =>
    (picture()?.index === frame ? picture()!.timeS : undefined) ??
    (clip().variable_rate ? time_s : undefined);
  /** The list may be another by then. */
  const ifListed = (action: (place: number) => void, { hit, place } = props): void =>
    inTurn(() => hitAt(place)?.key === hit.key && action(place));
  const isChosen = (): boolean => momentChoice()?.places.has(props.hit.key) ?? false;

  return (
    <div
      class="tile moment"
      role="option"
      data-moment={props.hit.key}
      data-repeats
      aria-selected={isChosen()}
      aria-current={momentChoice()?.cursor === props.hit.key}
      onClick={(event) => ifListed((place) => clickMoment(place, event))}
      onDblClick={({ ctrlKey, metaKey, shiftKey }) =>
        ctrlKey || metaKey || shiftKey || ifListed(openMoment)
      }
      onContextMenu={(event) => {
        event.preventDefault();
        ifListed((place) => {
          if (!isChosen()) moveToMoment(place);
          showMomentMenu(event, place);
        });
      }}
    >
      <div classList={{ picture: true, elsewhere: elsewhere() !== undefined }}>
        <Show when={picture() !== null} fallback={<Thumbnail clip={clip()} />}>
          <Show when={picture()}>{(it) => <img src={it().url} alt="" draggable={false} />}</Show>
        </Show>
        <div class="badges">
          <Show when={clip().status !== "online"}>
            <span class={clip().status}>{clip().status}</span>
          </Show>
          <Show when={copyAbsence(clip())}>
            {(absence) => <span class={absence()}>This copy {absence()}</span>}
          </Show>
          <Show when={elsewhere()}>
            <span title="Its own picture cannot be had now">{elsewhere()}</span>
          </Show>
        </div>
        <span class="stars">{stars(clip().rating)}</span>
        <span class="length">{timecodeAt(clip(), props.hit.frame, startS())}</span>
      </div>
      <b title={pathOf(clip())}>
        <Name text={nameOf(clip())} />
      </b>
      <Show when={props.hit.text !== null} fallback={<Seen hit={props.hit} />}>
        <Said hit={props.hit} />
      </Show>
    </div>
  );
}

function Said(props: { hit: Hit }): JSX.Element {
  const before = (text = props.hit.before): string => text + spaceBetween(text, props.hit.text!);
  const after = (text = props.hit.after): string => spaceBetween(props.hit.text!, text) + text;
  return (
    <p dir="auto" title={before() + props.hit.text + after()}>
      <Quote aria-label="Said" />
      {before(lastWords(props.hit.before, MOST_LETTERS_BEFORE))}
      <mark>{props.hit.text}</mark>
      {after()}
    </p>
  );
}

function Seen(props: { hit: Hit }): JSX.Element {
  const lengthS = ({ clip, first_frame, last_frame } = props.hit): number =>
    (last_frame + 1 - first_frame) / fpsOf(clip);
  return (
    <p>
      <Eye />
      Seen for {length(lengthS())}
    </p>
  );
}
