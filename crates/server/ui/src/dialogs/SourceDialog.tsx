import { createResource, For, type JSX, Show } from "solid-js";
import { send } from "../api/client";
import type { FolderInfo, Preset, ProxyRequest, Removal, SourceInfo } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { chooseFolder } from "../state/folders";
import { setLayout } from "../state/layout";
import { sources } from "../state/library";
import { folder, setFolder } from "../state/results";
import { attempt } from "../state/toasts";
import { count, number, sentence } from "../text/format";
import { PRESETS } from "./ProxyDialog";

const close = (): void => setLayout("dialog", null);

/** The settings of the source that is open. */
export function SourceDialog(): JSX.Element {
  const info = (): FolderInfo | undefined =>
    sources()?.find((it) => it.source?.id === folder()?.source?.id);
  return (
    <Dialog title={folder()?.name ?? ""} class="source" onClose={close}>
      <Show when={info()?.source}>{(source) => <Settings source={source()} />}</Show>
    </Dialog>
  );
}

function Settings(props: { source: SourceInfo }): JSX.Element {
  const route = `sources/${props.source.id}`;
  const set = (watched: boolean, proxies: Partial<ProxyRequest> | null): void =>
    attempt(send("PUT", `${route}/watching`, { watched, proxies }));
  const setOut = (out: string | null): void =>
    set(true, { ...props.source.proxies, out, beside: false });
  return (
    <>
      <label class="destination">
        <input
          type="checkbox"
          checked={props.source.watched}
          onChange={(event) => set(event.currentTarget.checked, null)}
        />
        <span>Add new clips by themselves while Rushes runs</span>
      </label>
      <Show when={props.source.watch_fault}>
        {(fault) => <p class="problem mild">{sentence(fault())}, so it is scanned on a timer.</p>}
      </Show>
      <label class="destination">
        <span>Make proxies of its clips</span>
        <select
          disabled={!props.source.watched}
          value={props.source.proxies?.preset ?? ""}
          onChange={({ currentTarget: { value } }) =>
            set(true, value ? { ...props.source.proxies, preset: value as Preset } : null)
          }
        >
          <option value="">Only when asked</option>
          <For each={Object.entries(PRESETS)}>
            {([key, preset]) => <option value={key}>{preset.name}</option>}
          </For>
        </select>
      </label>
      <Show when={props.source.proxies}>
        {(proxies) => (
          <div class="destination">
            <small>Put them in</small>
            <span>
              {proxies().out ??
                (proxies().beside ? "A folder beside each original" : "The library")}
            </span>
            <button
              type="button"
              onClick={() =>
                attempt(chooseFolder("Put proxies in", "Choose").then((it) => it && setOut(it)))
              }
            >
              Choose…
            </button>
          </div>
        )}
      </Show>
      <footer>
        <small>Nothing is written on a drive to watch it.</small>
        <button type="button" onClick={() => setLayout("dialog", "remove")}>
          Remove from the library…
        </button>
      </footer>
    </>
  );
}

/** Says what will go before anything does: the open source, or the missing clips. */
export function RemovalDialog(props: { what: "remove" | "purge" }): JSX.Element {
  const isSource = props.what === "remove";
  const route = isSource ? `sources/${folder()?.source?.id}/remove` : "purge";
  const [removal] = createResource(
    async () => (await send("POST", route)).json() as Promise<Removal>,
  );
  const confirm = async (): Promise<void> => {
    await send("POST", route, undefined, { yes: true });
    if (isSource) setFolder(undefined);
    close();
  };
  return (
    <Dialog
      title={isSource ? `Remove ${folder()?.name}?` : "Purge the missing clips?"}
      class="source"
      onClose={close}
    >
      <Show when={removal()}>
        {(it) => (
          <p>
            {count(it().clips.length, "clip")} will leave the library, {number(it().logged)} of them
            logged, with {count(it().proxies, "proxy", "proxies")} kept in it.{" "}
            {isSource ? "Clips with a copy elsewhere stay." : "Offline clips stay."}
          </p>
        )}
      </Show>
      <footer>
        <small>No footage is touched. This cannot be undone.</small>
        <button type="button" disabled={!removal()} onClick={() => attempt(confirm())}>
          {isSource ? "Remove" : "Purge"}
        </button>
      </footer>
    </Dialog>
  );
}
