import { createSignal, For, type JSX, Show } from "solid-js";
import type { Finding, FindingKind, VerifyReport } from "../api/types";
import { number, sentence } from "../text/format";
import { AcceptDialog, canAccept } from "./AcceptDialog";
import { isFault } from "./words";

function goodCopyText({ good_copy: copy, state }: Finding): string {
  if (!copy) return ["changed", "missing"].includes(state) ? "No good copy is known." : "";
  const lead = copy.verified ? "A good copy" : "Another copy, not yet verified,";
  return `${lead} is at ${copy.path}${copy.online ? "" : `, on ${copy.volume}, which is offline`}.`;
}

export function Findings(props: { report: VerifyReport }): JSX.Element {
  const [accepting, setAccepting] = createSignal<Finding>();
  const listed = (kind: FindingKind): Finding[] =>
    props.report.findings.filter((it) => it.state === kind);
  return (
    <>
      <For each={props.report.counts}>
        {([kind, total]) => (
          <>
            <h3 classList={{ damaged: isFault(kind) }}>{`${number(total)} ${kind}`}</h3>
            <ul>
              <For each={listed(kind)}>
                {(finding) => (
                  <li class="finding">
                    <div>
                      <p>{finding.path}</p>
                      <small>{`${sentence(finding.reason)}. ${goodCopyText(finding)}`}</small>
                    </div>
                    <Show when={canAccept(finding)}>
                      <button type="button" onClick={() => setAccepting(finding)}>
                        Accept as it is…
                      </button>
                    </Show>
                  </li>
                )}
              </For>
              <Show when={total > listed(kind).length}>
                <li>
                  <small>{number(total - listed(kind).length)} more are not listed.</small>
                </li>
              </Show>
            </ul>
          </>
        )}
      </For>
      <Show when={accepting()} keyed>
        {(finding) => (
          <AcceptDialog
            finding={finding}
            goodCopy={goodCopyText(finding)}
            onClose={() => setAccepting(undefined)}
          />
        )}
      </Show>
    </>
  );
}
