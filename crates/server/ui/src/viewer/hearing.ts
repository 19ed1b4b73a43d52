/** Which sound the viewer plays: a picture's synced sound or a clip's own, and which channels of it. */

import { type Accessor, createMemo, createSignal } from "solid-js";
import { address, mediaAddress } from "../api/client";
import type { ClipInfo } from "../api/types";
import { heardPair } from "./options";
import { createWaveform, type Waveform } from "./waveform";

/** Such a track is left out of the mix, and would hide the others in a waveform. */
const TIMECODE_TRACK = /^(ltc|tc|time\W?code)$/i;

/** A sound as it lies under the clip. */
export interface Sound {
  isSynced: boolean;
  /** By the clip's time. */
  waveform: Accessor<Waveform>;
  /** Empty if the channel has none. */
  nameOf: (channel: number) => string;
  /** The only channels that are heard. Without any, the mix is. */
  solo: Accessor<number[]>;
  setSolo: (channels: number[]) => void;
  /** Those of which its waveform is drawn. */
  drawnChannels: Accessor<number[]>;
}

export interface Hearing {
  own: Sound;
  /** There is one while the clip is paired, though it be offline or switched off. */
  synced: Accessor<Sound | undefined>;
  heard: Accessor<Sound>;
}

export const channelsOf = ({ channels }: Waveform): number[] =>
  Array.from({ length: channels }, (_, channel) => channel);

function createSound(isSynced: boolean, names: string[], waveform: Accessor<Waveform>): Sound {
  const [solo, setSolo] = createSignal<number[]>([]);
  const nameOf = (channel: number): string => names[channel] ?? "";
  const drawnChannels = (): number[] =>
    solo().length > 0
      ? solo()
      : channelsOf(waveform()).filter((it) => !TIMECODE_TRACK.test(nameOf(it)));
  return { isSynced, waveform, nameOf, solo, setSolo, drawnChannels };
}

export function createHearing(current: Accessor<ClipInfo>): Hearing {
  const opened = current();
  const take = createMemo(() => current().synced_sound, null, {
    equals: (a, b) => a?.id === b?.id && a?.channels === b?.channels,
  });
  // It comes first, as one waveform is measured at a time.
  const synced = createMemo(() => {
    const first = take();
    if (!first) return undefined;
    const pair = () => current().synced_sound ?? first;
    const url = () => address(`clips/${first.id}/waveform`, { status: pair().status });
    const waveform = createWaveform(first.channels, url, () => pair().offset_s);
    return createSound(true, first.track_names, waveform);
  });
  const url = () => mediaAddress({ ...opened, status: current().status }, "waveform");
  const own = createSound(
    false,
    opened.track_names,
    createWaveform(opened.audio_channels ?? 0, url, () => 0),
  );
  return { own, synced, heard: createMemo(() => (heardPair(current()) && synced()) || own) };
}
