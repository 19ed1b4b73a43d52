import { For, type JSX, Show } from "solid-js";
import type { CopyReport, OffloadReport, Report, VerifyReport } from "../api/types";
import { bytes, count, fileName, joined, length, number, sentence } from "../text/format";
import { Findings } from "./Findings";
import { Verdict } from "./Verdict";
import { CHECKSUMS } from "./words";

type Fact = [name: string, value: string];

function factsOf(report: Report): Fact[] {
  const common: Fact[] = [
    ["Files", `${number(report.files)} (${bytes(report.size_bytes)})`],
    ["Took", length(report.seconds)],
  ];
  return [...common, ...(report.kind === "offload" ? offloadFacts(report) : verifyFacts(report))];
}

const offloadFacts = (report: OffloadReport): Fact[] => [
  [
    "Verified on",
    `${count(report.drives, "separate drive")}, of ${report.required_drives} required`,
  ],
  ["Checksum", CHECKSUMS[report.checksum]],
  ["Source read", report.reread_source ? "Twice" : "Once"],
];

function verifyFacts(report: VerifyReport): Fact[] {
  const counts: [string, number][] = [
    ["As recorded", report.matched],
    ["First recorded", report.recorded],
    ["Read earlier", report.resumed],
  ];
  return counts.filter(([, files]) => files > 0).map(([name, files]) => [name, number(files)]);
}

export function ReportDetails(props: { report: Report }): JSX.Element {
  const report = props.report;
  return (
    <article aria-label="Report" tabindex="0">
      <Verdict report={report} />
      <dl>
        <For each={factsOf(report)}>{([name, value]) => [<dt>{name}</dt>, <dd>{value}</dd>]}</For>
      </dl>
      <Show when={report.problems.length > 0}>
        <h3>{report.kind === "offload" ? "Problems with the source" : "Problems"}</h3>
        <Lines lines={report.problems} class="problem" />
      </Show>
      {report.kind === "offload" ? <Copies report={report} /> : <Findings report={report} />}
      <Show when={report.warnings.length > 0}>
        <h3>Warnings</h3>
        <Lines lines={report.warnings} class="problem mild" />
      </Show>
      <Show when={report.kind === "verify" && report.manifests.length > 0 && report.manifests}>
        {(paths) => (
          <>
            <h3>Manifests written</h3>
            <For each={paths()}>{(path) => <p>{path}</p>}</For>
          </>
        )}
      </Show>
    </article>
  );
}

function Lines(props: { lines: string[]; class: string }): JSX.Element {
  return <For each={props.lines}>{(line) => <p class={props.class}>{sentence(line)}.</p>}</For>;
}

function Copies(props: { report: OffloadReport }): JSX.Element {
  const summary = (copy: CopyReport): string =>
    joined(
      `${number(copy.verified_files)} of ${count(props.report.files, "file")} verified`,
      `${number(copy.written_files)} written this time`,
      copy.manifest ? fileName(copy.manifest) : "no manifest",
    );
  return (
    <>
      <h3>Copies</h3>
      <ul>
        <For each={props.report.copies}>
          {(copy) => (
            <li>
              <p>
                <em class={copy.verified ? "verified" : "damaged"}>
                  {copy.verified ? "Verified" : "Not whole"}
                </em>{" "}
                {copy.folder}
              </p>
              <small>{summary(copy)}</small>
              <Lines lines={copy.problems} class="problem" />
            </li>
          )}
        </For>
      </ul>
    </>
  );
}
