import { createSignal, type JSX, Show } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { ChecksumKind } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { Tick } from "../parts/Tick";
import { setLayout } from "../state/layout";
import { createPreference } from "../state/preferences";
import { setVerifying, type Subject } from "./actions";
import { ChecksumSelect } from "./ChecksumSelect";

const [choices, remember] = createPreference<{ checksum: ChecksumKind }>("verify", {
  checksum: "xxh64",
});
const close = (): void => setVerifying(undefined);

export function VerifyDialog(props: { subject: Subject }): JSX.Element {
  const { name, order } = props.subject;
  // Leave to write among the footage is given afresh each time.
  const [writesManifest, setWritesManifest] = createSignal(false);
  const [isStarting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const submit = (event: Event): void => {
    event.preventDefault();
    setStarting(true);
    setProblem(undefined);
    const manifest = writesManifest() ? choices().checksum : null;
    send("POST", "verifications", { ...order, manifest })
      .then(() => {
        setLayout("drawer", true);
        close();
      })
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setStarting(false));
  };
  return (
    <Dialog title={`Verify ${name}`} class="verify" onClose={close}>
      <form onSubmit={submit}>
        <p>
          Every byte is read and compared with the manifests and the library’s checksums. A file
          that has no checksum gets one, to compare with next time.
        </p>
        <Show when={order.paths?.[0]}>{(path) => <p class="staying">{path()}</p>}</Show>
        <Show when={order.clips}>
          <p class="staying">
            In a source or folder, it reads the copies that lie there. Otherwise it reads every copy
            on the drives that are connected.
          </p>
        </Show>
        <Show when={order.paths?.length}>
          <Tick checked={writesManifest()} onChange={setWritesManifest}>
            Write an ASC MHL manifest in the folder
          </Tick>
        </Show>
        <Show when={writesManifest()}>
          <ChecksumSelect
            value={choices().checksum}
            onChange={(checksum) => remember({ checksum })}
          />
        </Show>
        <Problem reason={problem()} />
        <footer>
          <small>
            {writesManifest()
              ? "Only the folder’s ascmhl history is written."
              : "Nothing is written outside the library."}
          </small>
          <button type="submit" class="primary" autofocus disabled={isStarting()}>
            Verify
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
