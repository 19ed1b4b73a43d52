/** What is kept from one card to the next. */

import type { ChecksumKind, ProxyRequest } from "../api/types";
import { USUAL_PROXIES } from "../dialogs/ProxyOptions";
import { createPreference } from "../state/preferences";

/** As the server has it. */
export const MOST_DESTINATIONS = 8;

interface Choices {
  destinations: string[];
  /** `null` is the number in the settings. With any other, too few drives fail the job. */
  drives: number | null;
  checksum: ChecksumKind;
  rereadsSource: boolean;
  makesProxies: boolean;
  proxies: ProxyRequest;
  analyses: boolean;
}

export const [choices, remember] = createPreference<Choices>("offload", {
  destinations: [],
  drives: null,
  checksum: "xxh64",
  rereadsSource: false,
  makesProxies: false,
  proxies: USUAL_PROXIES,
  analyses: false,
});
