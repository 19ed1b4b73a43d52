import type { JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { labelNamed } from "../corrections/labels";
import { type Log, LogView } from "../log/LogView";
import { focused, selected, survey } from "../state/selection";
import * as format from "../text/format";
import { type Fact, Facts } from "./Facts";

const EMPTY_LOG: Log = { rating: null, keywords: [], collections: [], note: null, fields: {} };

/** By the filters in which the server says that clips are the same. */
const FACTS: [filter: string, name: string, of: (clip: ClipInfo) => Fact[1]][] = [
  ["codec", "Codec", (clip) => format.codecName(clip.codec)],
  ["res", "Frame", format.frameSize],
  ["fps", "Rate", (clip) => clip.frame_rate && `${format.rate(clip)} fps`],
  ["date", "Shot", (clip) => clip.created?.slice(0, 10)],
  ["camera", "Camera", (clip) => clip.camera],
  ["reel", "Reel", (clip) => clip.reel],
];

/** What they add up to, and what they have in common. */
export function SeveralClips(): JSX.Element {
  /** Where they are all the same, any of them has the value. */
  const example = (filter: string) =>
    survey()?.same.includes(filter) ? focused()?.clip : undefined;
  const log = (): Log => ({
    ...(survey() ?? EMPTY_LOG),
    rating: example("rating")?.rating ?? null,
  });
  const standIn = (field: string) => {
    const clip = example(field.toLowerCase());
    return clip ? (format.fieldOf(clip.fields, field) ?? clip.details[field]) : survey() && "Mixed";
  };
  const facts = (): Fact[] =>
    FACTS.map(([filter, name, of]) => [
      name,
      example(filter) ? of(example(filter)!) : "Mixed",
      labelNamed(filter),
    ]);
  return (
    <div aria-busy={!survey()}>
      <h2>
        <span>{format.count(selected().size, "clip")}</span>
        <small>{survey() && format.totals(survey()!.totals)}</small>
      </h2>
      <LogView log={log()} standIn={standIn} />
      <Facts
        title="In common"
        facts={survey() ? [["Rating", !example("rating") && "Mixed"], ...facts()] : []}
      />
    </div>
  );
}
