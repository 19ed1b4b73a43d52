import CircleCheck from "lucide-solid/icons/circle-check";
import Info from "lucide-solid/icons/info";
import OctagonX from "lucide-solid/icons/octagon-x";
import { type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Report } from "../api/types";
import { count, joined, localTime } from "../text/format";
import { mayBeOfEarlierCard } from "./reuse";
import { type Headline, headlineOf, subjectOf } from "./words";

export const TONE_ICONS = { good: CircleCheck, bad: OctagonX, plain: Info };

/** What a report came to. Its words and icon say it as well as its colour. */
export function Verdict(props: { report: Report; children?: JSX.Element }): JSX.Element {
  const report = props.report;
  const own = headlineOf(report);
  const isOvertaken = (): boolean => own.tone === "good" && mayBeOfEarlierCard(report);
  const headline = (): Headline =>
    isOvertaken() ? { tone: "plain", words: "Earlier verdict" } : own;
  const caveats = joined(
    report.kind === "offload" && report.safe && !report.complete && "A destination failed",
    report.warnings.length > 0 && count(report.warnings.length, "warning"),
  );
  return (
    <div class="verdict" data-tone={headline().tone}>
      <Dynamic component={TONE_ICONS[headline().tone]} />
      <div>
        <strong>{`${headline().words}: ${subjectOf(report)}`}</strong>
        <Show when={isOvertaken()}>
          <p>
            <em>
              That place has been mounted or offloaded again since. Do not format what is there now
              on the word of this verdict.
            </em>
          </p>
        </Show>
        <p>{report.verdict}</p>
        <small>
          {joined(`Ended ${localTime(report.at)}`, report.kind === "offload" && report.source)}
          <Show when={caveats}>
            {" · "}
            <em>{caveats}</em>
          </Show>
        </small>
      </div>
      {props.children}
    </div>
  );
}
