import type { ChecksumKind, FindingKind, Report } from "../api/types";
import { fileName } from "../text/format";

export const CHECKSUMS: Record<ChecksumKind, string> = {
  xxh64: "XXH64",
  xxh128: "XXH128",
  xxh3: "XXH3",
  md5: "MD5",
  sha1: "SHA-1",
  c4: "C4",
};

export const isFault = (kind: FindingKind): boolean =>
  ["changed", "missing", "unreadable", "disputed"].includes(kind);

export interface Headline {
  tone: "good" | "bad" | "plain";
  words: string;
}

/** A verification that compared nothing, or took a fault as it is, has proved nothing whole. */
export function headlineOf(report: Report): Headline {
  if (report.kind === "offload")
    return report.safe
      ? { tone: "good", words: "Safe to format" }
      : { tone: "bad", words: "Do not format" };
  const kinds = report.counts.map(([kind]) => kind);
  if (kinds.some(isFault)) return { tone: "bad", words: "Verification failed" };
  if (!report.whole) return { tone: "bad", words: "Not verified in full" };
  if (kinds.includes("accepted")) return { tone: "plain", words: "Accepted as it is" };
  if (report.files === 0) return { tone: "plain", words: "Nothing to verify" };
  if (report.matched === 0 && report.recorded > 0)
    return { tone: "plain", words: "Checksums recorded" };
  return { tone: "good", words: "Verified" };
}

/** An offload goes by the card's own name too, as that is what would be formatted. */
export function subjectOf(report: Report): string {
  if (report.kind === "verify") return fileName(report.name) || report.name;
  const card = fileName(report.source) || report.source;
  return card === report.name ? card : `${card}, copied as ${report.name}`;
}
