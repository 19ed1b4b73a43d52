import ChevronRight from "lucide-solid/icons/chevron-right";
import FolderIcon from "lucide-solid/icons/folder";
import HardDrive from "lucide-solid/icons/hard-drive";
import Timer from "lucide-solid/icons/timer";
import { createSignal, For, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { FolderInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { createFetched } from "../state/latest";
import { revision } from "../state/library";
import { filterFor, type Folder, folder, setFolder } from "../state/results";
import { number, sentence } from "../text/format";

/** More than this in one folder are reached by searching. */
const MOST_SHOWN = 500;

export function Folders(props: { folders: Folder[] }): JSX.Element {
  // By filter, so that a branch stays open while its counts change.
  const find = (filter: string) => props.folders.find((it) => filterFor(it) === filter);
  return (
    <>
      <For each={props.folders.slice(0, MOST_SHOWN).map(filterFor)}>
        {(filter) => <Show when={find(filter)}>{(info) => <Branch info={info()} />}</Show>}
      </For>
      <Show when={props.folders.length > MOST_SHOWN}>
        <small>{number(props.folders.length - MOST_SHOWN)} more: search by name</small>
      </Show>
    </>
  );
}

function Branch(props: { info: Folder }): JSX.Element {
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
          title={
            props.info.online === false
              ? `${props.info.path}, on ${props.info.source?.drive}`
              : props.info.path
          }
          aria-pressed={folder() !== undefined && filterFor(folder()!) === filterFor(props.info)}
          onClick={() => setFolder(props.info)}
        >
          {props.info.online === null ? <FolderIcon /> : <HardDrive class="source" />}
          <span>{props.info.name}</span>
          <Show when={props.info.source?.watch_fault}>
            {(fault) => (
              <i class="timed" title={`${sentence(fault())}, so it is scanned on a timer.`}>
                <Timer />
              </i>
            )}
          </Show>
          <small>{props.info.online === false ? "offline" : number(props.info.clips)}</small>
        </button>
      </div>
      <Show when={isOpen()}>
        <Children parent={props.info} />
      </Show>
    </>
  );
}

function Children(props: { parent: Folder }): JSX.Element {
  const wanted = () => ({ ...props.parent, revision: revision() });
  const children = createFetched(wanted, async ({ path, sourceId }) => {
    const found = await get<FolderInfo[]>("folders", { path, source: sourceId });
    return found.map((it) => ({ ...it, sourceId }));
  });
  return (
    <div class="twigs">
      <Folders folders={children() ?? []} />
    </div>
  );
}
