/** The values that can be corrected, as the interface names and shows them. */

import type { ClipLabels } from "../api/types";

export type Label = "reel" | "timecode" | "date";

export const LABELS: Label[] = ["reel", "timecode", "date"];

/** The label that a field of this name corrects, if any. */
export const labelNamed = (name: string): Label | undefined =>
  LABELS.find((label) => label === name.trim().toLowerCase());

/** A date has its seconds, as a correction may change only those, and is never moved to this zone. */
export function textOf(labels: ClipLabels, label: Label): string | null {
  if (label !== "date") return labels[label];
  const { created } = labels;
  const zone = created?.slice(19).replace("Z", "UTC") || "zone\u00A0unknown";
  return created && `${created.slice(0, 19).replace("T", " ")} ${zone}`;
}

export const differs = (a: ClipLabels, b: ClipLabels, label: Label): boolean =>
  textOf(a, label) !== textOf(b, label);
