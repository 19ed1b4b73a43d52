import type { ClipInfo } from "./types";

type Parameters = Record<string, string | number | boolean | null>;

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The token goes in the address, as pictures, video and events cannot send a header. */
export function address(path: string, parameters: Parameters = {}): string {
  const pairs = Object.entries({ ...parameters, token }).map(([name, value]) => [name, `${value}`]);
  return `/api/${path}?${new URLSearchParams(pairs)}`;
}

/** Names the copy whose file and LUT are meant. */
export const copyOf = (clip: ClipInfo): Parameters => (clip.copy ? { copy: clip.copy.id } : {});

/** A clip keeps its number when its picture changes, so the rest keeps the cache honest. */
export function mediaAddress(clip: ClipInfo, kind: string, parameters: Parameters = {}): string {
  return address(`clips/${clip.id}/${kind}`, {
    ...parameters,
    ...copyOf(clip),
    look: clip.look,
    // While it is away, a proxy or another copy's thumbnail stands in.
    status: clip.status,
  });
}

/** Throws the server's own reason if it refuses. */
export async function request(url: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  return response;
}

export async function get<T>(path: string, parameters?: Parameters): Promise<T> {
  return (await request(address(path, parameters))).json() as Promise<T>;
}

export function send(
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  body?: unknown,
  parameters?: Parameters,
): Promise<Response> {
  const headers = { "Content-Type": "application/json" };
  return request(address(path, parameters), { method, headers, body: JSON.stringify(body) });
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
