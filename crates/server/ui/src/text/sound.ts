/** Sound files, and the pairs that they are in, in words. */

import type { AudioInfo, ClipInfo, SoundInfo, SyncMethod } from "../api/types";
import { capitalised, count, joined } from "./format";

export const isSound = (clip: ClipInfo): boolean => !clip.codec && clip.audio_tracks.length > 0;

const METHODS: Record<SyncMethod, string> = {
  timecode: "Timecode",
  waveform: "Waveform",
  hand: "Hand",
};

const CERTAINTIES: Record<SoundInfo["certainty"], string> = {
  confirmed: "The camera’s own sound matches it",
  unchecked: "It has not been compared with the camera’s own sound",
  doubtful: "The timecodes agree, but no match was heard. Listen to it",
};

export const methodName = (pair: SoundInfo): string => METHODS[pair.by];

/** What a person has decided needs no check. */
export const certaintyName = (pair: SoundInfo): string =>
  pair.by === "hand" ? "By hand" : capitalised(pair.certainty);

export const certaintyHint = (pair: SoundInfo): string =>
  pair.by === "hand" ? "A sync leaves it alone, unless it is afresh" : CERTAINTIES[pair.certainty];

function signed(value: number, decimals: number): string {
  const digits = Math.abs(value).toFixed(decimals);
  return (Number(digits) === 0 ? "" : value < 0 ? "−" : "+") + digits;
}

export const offsetText = (offsetS: number): string => `${signed(offsetS, 3)} s`;

export const strengthText = ({ strength }: SoundInfo): string =>
  strength === null ? "" : `${strength.toFixed(1)}×`;

export const driftText = ({ drift_ppm }: SoundInfo): string =>
  drift_ppm === null ? "" : `${signed(drift_ppm, 0)} ppm`;

/** In frames, as that is what one slips by. */
export const framesText = (timeS: number | null, fps: number): string =>
  timeS === null ? "" : `${signed(timeS * fps, 1)} fr`;

export function slateText({ scene, take }: ClipInfo): string {
  return scene && take ? `${scene} / ${take}` : (scene ?? (take ? `Take ${take}` : ""));
}

export const tracksText = ({ track_names, audio_channels }: ClipInfo): string =>
  track_names.filter(Boolean).join(", ") || count(audio_channels ?? 0, "track");

function depthOf({ codec }: AudioInfo): string {
  const [, kind, bits] = /^pcm_([suf])(\d+)/.exec(codec) ?? [];
  return bits ? `${bits}-bit${kind === "f" ? " float" : ""}` : codec.toUpperCase();
}

export function soundFormat(clip: ClipInfo): string {
  const track = clip.audio_tracks[0];
  return track ? joined(`${track.sample_rate_hz / 1000} kHz`, depthOf(track)) : "";
}

/** What stands for the codec of a sound file. */
export const soundCodec = ({ container, audio_tracks }: ClipInfo): string =>
  container === "wav" ? "WAV" : audio_tracks[0] ? depthOf(audio_tracks[0]) : "";
