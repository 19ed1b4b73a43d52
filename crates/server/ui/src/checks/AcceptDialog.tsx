import { createSignal, type JSX } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { Finding, FindingKind } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { say } from "../state/toasts";
import { fileName } from "../text/format";

const MEANINGS: Partial<Record<FindingKind, string>> = {
  changed:
    "Nothing is repaired. The file, as it is now, counts as a good copy from here on, is played and used again, and is no longer reported. Accept it only if it was changed on purpose. If it is damaged, restore it instead.",
  missing:
    "Nothing is brought back. The file counts as gone on purpose, and is no longer reported. If it should be there, restore it instead.",
  disputed:
    "Nothing is repaired. This copy, as it is now, counts as a good one from here on, though another differs from it. Accept it only if you know that it is right.",
};

export const canAccept = (finding: Finding): boolean => finding.state in MEANINGS;

interface Props {
  finding: Finding;
  goodCopy: string;
  onClose: () => void;
}

/** The focus starts on Cancel, so that the Enter that led here accepts nothing. */
export function AcceptDialog(props: Props): JSX.Element {
  const { path, state } = props.finding;
  const [isStarting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const accept = (): void => {
    setStarting(true);
    send("POST", "verifications", { paths: [path], accept: true })
      .then(() => {
        props.onClose();
        say(`Accepting ${fileName(path)}. A new report will say when that is done.`);
      })
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setStarting(false));
  };
  return (
    <Dialog title={`Accept ${fileName(path)} as it is?`} class="accept" onClose={props.onClose}>
      <p class="staying">{path}</p>
      <p class="problem mild">{MEANINGS[state]}</p>
      <p class="staying">{props.goodCopy}</p>
      <Problem reason={problem()} />
      <footer>
        <button type="button" autofocus onClick={() => props.onClose()}>
          Cancel
        </button>
        <button type="button" class="primary" disabled={isStarting()} onClick={accept}>
          {state === "missing" ? "Accept the loss" : "Accept the file"}
        </button>
      </footer>
    </Dialog>
  );
}
