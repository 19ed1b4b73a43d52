import ChevronRight from "lucide-solid/icons/chevron-right";
import Folder from "lucide-solid/icons/folder";
import HardDrive from "lucide-solid/icons/hard-drive";
import { createSignal, For, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { FolderInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { createFetched } from "../state/latest";
import { revision } from "../state/library";
import { folder, setFolder } from "../state/results";
import { number } from "../text/format";

/** More than this in one folder are reached by searching. */
const MOST_SHOWN = 500;

export function Folders(props: { folders: FolderInfo[] }): JSX.Element {
  // By path, so that a branch stays open while its counts change.
  const byPath = (path: string) => props.folders.find((it) => it.path === path);
  return (
    <>
      <For each={props.folders.slice(0, MOST_SHOWN).map((it) => it.path)}>
        {(path) => <Show when={byPath(path)}>{(info) => <Branch info={info()} />}</Show>}
      </For>
      <Show when={props.folders.length > MOST_SHOWN}>
        <small>{number(props.folders.length - MOST_SHOWN)} more: search by name</small>
      </Show>
    </>
  );
}

function Branch(props: { info: FolderInfo }): JSX.Element {
  const [isOpen, setOpen] = createSignal(false);
  return (
    <>
      <div class="branch">
        <Show when={props.info.has_children}>
          <IconButton
            icon={ChevronRight}
            label={`Folders in ${props.info.name}`}
            pressed={isOpen()}
            onClick={() => setOpen(!isOpen())}
          />
        </Show>
        <button
          type="button"
          class="entry"
          classList={{ away: props.info.online === false }}
          title={props.info.path}
          aria-pressed={folder()?.path === props.info.path}
          onClick={() => setFolder(props.info)}
        >
          {props.info.online === null ? <Folder /> : <HardDrive class="source" />}
          <span>{props.info.name}</span>
          <small>{props.info.online === false ? "offline" : number(props.info.clips)}</small>
        </button>
      </div>
      <Show when={isOpen()}>
        <Children path={props.info.path} />
      </Show>
    </>
  );
}

function Children(props: { path: string }): JSX.Element {
  const path = props.path;
  const children = createFetched(revision, () => get<FolderInfo[]>("folders", { path }));
  return (
    <div class="twigs">
      <Folders folders={children() ?? []} />
    </div>
  );
}
