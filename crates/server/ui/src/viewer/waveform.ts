import { type Accessor, createEffect, createMemo, createSignal, on, onCleanup } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo } from "../api/types";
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

/** A clip's peaks, which fill in from its start while they are being measured. */
export function createWaveform(current: Accessor<ClipInfo>): Accessor<Waveform> {
  const clip = current();
  const channels = Math.min(clip.audio_channels ?? 0, MOST_CHANNELS);
  const [peaks, setPeaks] = createSignal(new Uint8Array());

  const read = async (url: string, leaving: AbortController): Promise<void> => {
    const reader = (await request(url, leaving)).body!.getReader();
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
  const load = async (status: ClipInfo["status"]): Promise<void> => {
    const [url, leaving] = [mediaAddress({ ...clip, status }, "waveform"), new AbortController()];
    onCleanup(() => leaving.abort());
    await sleep(SETTLE_MS);
    await navigator.locks.request("waveform", { signal: leaving.signal }, () => read(url, leaving));
  };
  const status = createMemo(() => (current()?.id === clip.id ? current() : clip).status);
  // Sound that cannot be read is flat, until its drive comes back.
  if (channels > 0) createEffect(on(status, (now) => void load(now).catch(() => {})));

  return () => {
    const all = peaks();
    const level = (channel: number, fromS: number, toS: number): number => {
      const first = Math.floor(fromS * PEAKS_A_SECOND + 1e-3);
      const end = Math.max(first + 1, Math.ceil(toS * PEAKS_A_SECOND - 1e-3));
      let peak = 0;
      for (
        let at = first * channels + channel;
        at < Math.min(end * channels, all.length);
        at += channels
      )
        peak = Math.max(peak, all[at]!);
      return Math.max(0, 1 - (peak - 255) / 2 / FLOOR_DB);
    };
    return { channels, level };
  };
}
