import type { ClipInfo, Totals } from "../api/types";

const CODECS: Record<string, string> = {
  av1: "AV1",
  braw: "BRAW",
  cinemadng: "CinemaDNG",
  dnxhd: "DNx",
  dvvideo: "DV",
  h263: "H.263",
  h264: "H.264",
  jpeg2000: "JPEG 2000",
  mpeg1video: "MPEG-1",
  mpeg2video: "MPEG-2",
  mpeg4: "MPEG-4",
  prores: "ProRes",
  prores_raw: "ProRes RAW",
  redcode: "R3D",
};

export const pad = (value: number): string => String(Math.floor(value)).padStart(2, "0");
export const number = (value: number): string => value.toLocaleString("en");
export const count = (value: number, one: string, several = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : several}`;
export const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(" · ");
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
/** A reason from the server, whose back quotes are meant for a terminal. A name keeps its case. */
export function sentence(reason: string): string {
  const text = reason.replace(/`([^`]*)`/g, "“$1”");
  return /^\S*(:\s|[./\\]\S)/.test(text) ? text : capitalised(text);
}

export const stars = (rating: number | null): string => "★".repeat(rating ?? 0);
export const codecName = (codec: string | null): string =>
  codec ? (CODECS[codec] ?? codec.toUpperCase()) : "";
export const fileName = (path: string): string =>
  path.split(path.startsWith("/") ? "/" : /[\\/]/).at(-1)!;
/** That of the copy that is open, though it be away and another stand in for it. */
export const pathOf = (clip: ClipInfo): string => clip.copy?.path ?? clip.path;
export const nameOf = (clip: ClipInfo): string => fileName(pathOf(clip));
/** The way up that it is seen. */
export function frameSize({ width, height, rotation }: ClipInfo): string {
  return !width ? "" : (rotation ?? 0) % 180 ? `${height}×${width}` : `${width}×${height}`;
}

export function fraction(text: string): number {
  const [upper, lower] = text.split("/").map(Number);
  return upper! / lower!;
}

export function rate(clip: ClipInfo): string {
  return clip.frame_rate ? String(Number(fraction(clip.frame_rate).toFixed(3))) : "";
}

export function length(seconds: number | null): string {
  if (seconds === null) return "";
  const whole = Math.max(1, Math.round(seconds));
  const hours = Math.floor(whole / 3600);
  return `${hours ? `${hours}:${pad((whole / 60) % 60)}` : Math.floor(whole / 60)}:${pad(whole % 60)}`;
}

export function bytes(size: number | null): string {
  if (size === null) return "";
  const step = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  const value = size / 1000 ** step;
  return `${value.toFixed(step > 0 && value < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

export const totals = ({ duration_ms, size_bytes }: Totals): string =>
  joined(duration_ms && length(duration_ms / 1000), bytes(size_bytes));

/** A field's name may have been logged in any letter case. */
export const fieldOf = (fields: Record<string, string>, name: string): string | undefined =>
  Object.entries(fields).find(([it]) => it.toLowerCase() === name.toLowerCase())?.[1];

/** As the camera's clock had it, never moved to this machine's zone. */
export const date = (created: string | null): string =>
  created?.slice(0, 16).replace("T", " ") ?? "";

/** A moment of Rushes' own, by this machine's clock and to the second. */
export function localTime(time: string): string {
  const at = new Date(time);
  const day = [at.getFullYear(), at.getMonth() + 1, at.getDate()].map(pad).join("-");
  return `${day} ${[at.getHours(), at.getMinutes(), at.getSeconds()].map(pad).join(":")}`;
}

/** A reason without the path in front, for where the clip is already named. */
export const withoutPath = (clip: ClipInfo, error: string): string =>
  sentence(error.replace(`${pathOf(clip)}: `, "").replace(`${clip.path}: `, ""));
