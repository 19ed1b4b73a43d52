import { type Accessor, createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import { request } from "../api/client";
import { sleep } from "../state/latest";

const PEAKS_A_SECOND = 25;
const MOST_CHANNELS = 32;
const FLOOR_DB = -60;
/** Someone who is only passing through must not have each clip's sound read. */
const SETTLE_MS = 250;

export interface Waveform {
  channels: number;
  /** The highest of a channel's peaks between two times: 0 at the floor, and 1 at full scale. */
  level: (channel: number, fromS: number, toS: number) => number;
}

/**
 * A sound's peaks, which fill in from its start while they are being measured. Times count from
 * `offsetS` into it. They are read again when their address changes.
 */
export function createWaveform(
  allChannels: number,
  url: Accessor<string>,
  offsetS: Accessor<number>,
): Accessor<Waveform> {
  const [channels, startS] = [Math.min(allChannels, MOST_CHANNELS), createMemo(offsetS)];
  const [peaks, setPeaks] = createSignal(new Uint8Array());

  const read = async (from: string, leaving: AbortController): Promise<void> => {
    const reader = (await request(from, leaving)).body!.getReader();
    let [room, end] = [new Uint8Array(), 0];
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const start = end;
      end += chunk.value.length;
      if (end > room.length) (room = new Uint8Array(2 * end)).set(peaks().subarray(0, start));
      room.set(chunk.value, start);
      setPeaks(room.subarray(0, end));
    }
  };
  // A browser allows six connections for all of its windows, so one of them measures at a time.
  const load = async (from: string): Promise<void> => {
    const leaving = new AbortController();
    onCleanup(() => leaving.abort());
    await sleep(SETTLE_MS);
    await navigator.locks.request("waveform", { signal: leaving.signal }, () =>
      read(from, leaving),
    );
  };
  // Sound that cannot be read is flat, until its drive comes back.
  if (channels > 0) createEffect(on(createMemo(url), (now) => void load(now).catch(() => {})));

  return () => {
    const [all, laterS] = [peaks(), startS()];
    const level = (channel: number, fromS: number, toS: number): number => {
      const first = Math.floor((fromS + laterS) * PEAKS_A_SECOND + 1e-3);
      const end = Math.max(first + 1, Math.ceil((toS + laterS) * PEAKS_A_SECOND - 1e-3));
      let peak = 0;
      for (
        let at = Math.max(0, first) * channels + channel;
        at < Math.min(end * channels, all.length);
        at += channels
      )
        peak = Math.max(peak, all[at]!);
      return Math.max(0, 1 - (peak - 255) / 2 / FLOOR_DB);
    };
    return { channels, level };
  };
}
