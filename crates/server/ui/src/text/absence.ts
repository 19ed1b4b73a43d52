/** What is not there, of a clip that may well be. */

import type { ClipInfo } from "../api/types";

type Absence = "offline" | "missing";

/** Of the copy that is open, where the clip's own status does not say it. */
export function copyAbsence({ copy, status }: ClipInfo): Absence | undefined {
  const own = copy?.status;
  return (own === "offline" || own === "missing") && own !== status ? own : undefined;
}

/** A copy that a verification found to be gone is missing, and not damaged. */
export const hasDamagedCopy = ({ locations }: ClipInfo): boolean =>
  locations.some((it) => it.verdict === "damaged" && it.status !== "missing");

/** Whether the proxy that is at hand has a reel, timecode or date that the clip no longer has. */
export const isProxyOutdated = ({ proxy, proxies }: ClipInfo): boolean =>
  proxies.some((it) => it.path === proxy && it.is_outdated);

/** Of a clip that has had proxies and has none at hand. One that is offline may yet return. */
export function proxyAbsence({ proxy, proxies }: ClipInfo): Absence | undefined {
  if (proxy !== null) return undefined;
  return (["offline", "missing"] as const).find((status) =>
    proxies.some((it) => it.status === status),
  );
}
