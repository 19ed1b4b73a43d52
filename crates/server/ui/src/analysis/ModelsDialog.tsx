import { createSignal, Index, type JSX, Show } from "solid-js";
import { reasonOf } from "../api/client";
import type { ModelStatus } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { chooseFolder } from "../state/folders";
import { bytes, joined } from "../text/format";
import { closeModelsDialog, install, stopInstalling, waitingWork } from "./models";

export const shareOf = ({ installing }: ModelStatus): number =>
  installing?.total_bytes ? installing.done_bytes / installing.total_bytes : 0;

/** No button has the focus, so that the Enter that led here cannot start a download. */
export function ModelsDialog(props: { status: ModelStatus }): JSX.Element {
  const [isStopped, setStopped] = createSignal(false);
  const [isAsking, setAsking] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const act = (action: () => Promise<unknown>) => (): void => {
    setProblem(undefined);
    setAsking(true);
    action()
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setAsking(false));
  };
  /** The folder that they were last taken from, which is where resuming goes on. */
  let from: string | null = null;
  const installFromFolder = async (): Promise<void> => {
    const chosen = await chooseFolder("The folder that has the models", "Choose");
    if (chosen) await install((from = chosen));
  };
  const start = async (): Promise<void> => {
    await install((from = isStopped() ? from : null));
    setStopped(false);
  };
  const stop = (): Promise<unknown> => stopInstalling().then(() => setStopped(true));

  return (
    <Dialog title="Models for speech and pictures" class="models" onClose={closeModelsDialog}>
      <p>
        To find what is said and seen, Rushes needs these models. They are fetched once, from
        Hugging Face, and then run on this machine. Your footage is never sent anywhere.
      </p>
      <ul class="credits">
        <Index each={props.status.credits}>
          {(credit) => (
            <li>
              <a href={credit().url} target="_blank" rel="noreferrer" title={credit().url}>
                {credit().name}
              </a>
              <small>{joined(credit().maker, `licence ${credit().licence}`)}</small>
              <span>{credit().use}</span>
            </li>
          )}
        </Index>
      </ul>
      <dl>
        <dt>Download</dt>
        <dd>{bytes(props.status.download_bytes)}</dd>
        <dt>Kept on disk</dt>
        <dd>
          {bytes(props.status.installed_bytes)}, in {props.status.folder}
        </dd>
      </dl>
      <Show when={props.status.installing}>
        {(step) => (
          <div class="installing" role="status">
            <b>{step().stage === "downloading" ? "Downloading" : "Preparing"}</b>
            <small>
              {step().total_bytes > 0 &&
                `${bytes(step().done_bytes)} of ${bytes(step().total_bytes)}`}
            </small>
            <progress value={shareOf(props.status)} />
          </div>
        )}
      </Show>
      <Problem reason={problem() ?? props.status.error ?? undefined} />
      <footer>
        <Show
          when={props.status.installing}
          fallback={
            <>
              <button type="button" disabled={isAsking()} onClick={act(installFromFolder)}>
                Take them from a folder…
              </button>
              <button type="button" class="primary" disabled={isAsking()} onClick={act(start)}>
                {isStopped() ? "Resume" : `Download ${bytes(props.status.download_bytes)}`}
              </button>
            </>
          }
        >
          <small>
            You can close this and go on working.
            {waitingWork().length > 0 && " The analysis starts by itself."}
          </small>
          <button type="button" disabled={isAsking()} onClick={act(stop)}>
            Stop
          </button>
        </Show>
      </footer>
    </Dialog>
  );
}
