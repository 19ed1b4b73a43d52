import { type JSX, Show } from "solid-js";
import { send } from "../api/client";
import type { FolderInfo } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { setLayout } from "../state/layout";
import { sources } from "../state/library";
import { chooseLut } from "../state/luts";
import { folder } from "../state/results";
import { focused, selected } from "../state/selection";
import { attempt } from "../state/toasts";
import { count } from "../text/format";

type Target = { clips: number[] } | { source: string };

const close = (): void => setLayout("dialog", null);

/** That of the clip in hand, or of the open folder, or the only one. */
function sourceInHand(): FolderInfo | undefined {
  const path = (focused()?.clip.path ?? folder()?.path)?.replaceAll("\\", "/");
  const all = sources() ?? [];
  return path === undefined && all.length === 1
    ? all[0]
    : all.findLast((it) => `${path}/`.startsWith(`${it.path}/`));
}

export function LutDialog(): JSX.Element {
  return (
    <Dialog title="Set a LUT" class="luts" onClose={close}>
      <Show when={selected().size > 0}>
        <Row name={count(selected().size, "selected clip")} target={{ clips: [...selected()] }} />
      </Show>
      <Show when={sourceInHand()}>
        {(source) => <Row name={`All of ${source().name}`} target={{ source: source().path }} />}
      </Show>
      <footer>
        <small>
          {selected().size > 0 || sourceInHand()
            ? "A .cube file, for thumbnails, the viewer and proxies. A clip’s own beats its source’s."
            : "Select some clips or a source first."}
        </small>
      </footer>
    </Dialog>
  );
}

function Row(props: { name: string; target: Target }): JSX.Element {
  const set = (lut: number | null) => send("PUT", "lut", { ...props.target, lut });
  const choose = async (): Promise<void> => {
    const lut = await chooseLut();
    if (lut) await set(lut.id);
  };
  return (
    <div class="destination" role="group" aria-label={props.name}>
      <span>{props.name}</span>
      <button type="button" class="quiet" onClick={() => attempt(set(null).finally(close))}>
        Remove
      </button>
      <button type="button" onClick={() => attempt(choose().finally(close))}>
        Choose…
      </button>
    </div>
  );
}
