import { createMemo, For, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { ClipInfo, SoundInfo } from "../api/types";
import { Name } from "../parts/Name";
import { askToPair, openPartner, unpair } from "../sound/actions";
import { hasSoundFiles } from "../sound/filters";
import { createFetched } from "../state/latest";
import { fpsOf } from "../state/timelines";
import { inTurn } from "../state/turns";
import { count, fileName, joined, number, pathOf, sentence } from "../text/format";
import * as words from "../text/sound";
import { type Fact, FactList } from "./Facts";

/** A long take can have hundreds, and each is a request. */
const MOST_PICTURES = 12;

function factsOf(clip: ClipInfo, pair: SoundInfo): Fact[] {
  const match = words.strengthText(pair);
  return [
    ["Status", pair.status !== "online" && sentence(pair.status)],
    ["Paired by", words.methodName(pair)],
    ["Check", pair.by !== "hand" && words.certaintyHint(pair)],
    ["Match", match && `${match} the next best`],
    ["Offset", words.offsetText(pair.offset_s)],
    ["Drift", words.driftText(pair)],
    ["TC error", words.framesText(pair.timecode_error_s, fpsOf(clip))],
    ["Circled", clip.circled && "Yes"],
    ["Sound roll", pair.roll],
    ["Tracks", pair.track_names.filter(Boolean).join(", ") || pair.channels],
  ];
}

function Partner(props: { id: number; path: string }): JSX.Element {
  return (
    <button type="button" class="partner" title={props.path} onClick={() => openPartner(props.id)}>
      <Name text={fileName(props.path)} />
    </button>
  );
}

/** A picture's sound, or why it has none. */
export function SyncedSound(props: { clip: ClipInfo }): JSX.Element {
  const reason = (why = props.clip.unsynced_reason): string =>
    why ? `${sentence(why)}.` : "None.";
  return (
    <Show when={props.clip.codec && (props.clip.synced_sound || hasSoundFiles())}>
      <section aria-label="Synced sound">
        <h3>
          Synced sound
          <span>
            <button
              type="button"
              class="link"
              title="Choose a take (Shift+Y)"
              onClick={() => inTurn(askToPair)}
            >
              Pair…
            </button>
            <Show when={props.clip.synced_sound}>
              <button type="button" class="link" onClick={() => inTurn(unpair)}>
                Unpair
              </button>
            </Show>
          </span>
        </h3>
        <Show when={props.clip.synced_sound} fallback={<p class="unpaired">{reason()}</p>}>
          {(pair) => (
            <>
              <Partner id={pair().id} path={pair().path} />
              <FactList facts={factsOf(props.clip, pair())} />
            </>
          )}
        </Show>
      </section>
    </Show>
  );
}

/** The pictures that are synced to a sound file. */
export function SyncedPictures(props: { clip: ClipInfo }): JSX.Element {
  const all = (): number[] => props.clip.synced_pictures;
  const ids = createMemo(() => all().slice(0, MOST_PICTURES), [], {
    equals: (a, b) => a.join() === b.join(),
  });
  const fetched = createFetched(ids, (wanted) =>
    Promise.all(wanted.map((id) => get<ClipInfo>(`clips/${id}`))),
  );
  return (
    <Show when={all().length > 0}>
      <section aria-label="Synced pictures">
        <h3>Synced to {count(all().length, "picture")}</h3>
        <For each={fetched()?.filter((it) => ids().includes(it.id!))}>
          {(picture) => (
            <div class="place">
              <Partner id={picture.id!} path={pathOf(picture)} />
              <small>{joined(picture.timecode, picture.camera)}</small>
            </div>
          )}
        </For>
        <Show when={all().length > MOST_PICTURES}>
          <small>and {number(all().length - MOST_PICTURES)} more</small>
        </Show>
      </section>
    </Show>
  );
}
