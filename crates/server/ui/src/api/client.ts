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

/** The server's own reason for not doing something. */
export class Refusal extends Error {
  constructor(
    reason: string,
    readonly status: number,
  ) {
    super(reason);
  }
}

export class Unreachable extends Error {
  override message = "Rushes did not answer. Check that it is still running, and try again";
}

export async function request(url: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options).catch((cause: unknown) => {
    throw options?.signal?.aborted ? cause : new Unreachable();
  });
  if (response.ok) return response;
  throw new Refusal(((await response.json()) as { error: string }).error, response.status);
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
