import type { Preset } from "../api/types";

export const PRESETS: Record<Preset, { name: string; use: string }> = {
  h264: { name: "H.264", use: "Small and quick to make. Good for a laptop or for sharing." },
  prores: { name: "ProRes Proxy", use: "Larger, and lightest to edit in Final Cut or Premiere." },
  dnxhr: { name: "DNxHR LB", use: "Larger, for Avid and Resolve. Not for interlaced clips." },
};

/** A newer Rushes may have made a proxy with a preset that this one does not know. */
export const presetName = (preset: string): string => PRESETS[preset as Preset]?.name ?? preset;
