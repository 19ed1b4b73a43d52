import ChevronRight from "lucide-solid/icons/chevron-right";
import FolderIcon from "lucide-solid/icons/folder";
import HardDrive from "lucide-solid/icons/hard-drive";
import Timer from "lucide-solid/icons/timer";
import { createEffect, For, type JSX, on, Show } from "solid-js";
import { createStore } from "solid-js/store";
import { askToAnalyseFolder } from "../analysis/actions";
import { get } from "../api/client";
import type { FolderInfo } from "../api/types";
import { askToVerifyFolder } from "../checks/actions";
import { IconButton } from "../parts/IconButton";
import { withMenu } from "../parts/Menu";
import { Name } from "../parts/Name";
import { askToSyncFolder } from "../sound/syncing";
import { copyPath } from "../state/files";
import { scan } from "../state/folders";
import { createFetched } from "../state/latest";
import { setLayout } from "../state/layout";
import { isSourceAway, revision } from "../state/library";
import { openFolder } from "../state/navigation";
import { filterFor, type Folder, folder } from "../state/search";
import { number, sentence } from "../text/format";

/** More than this in one folder are reached by searching. */
const MOST_SHOWN = 500;

/** By filter. It is kept here, so that the tree is as it was when the sidebar comes back. */
const [isUnfolded, setUnfolded] = createStore<Record<string, boolean>>({});

const isAbove = (upper: Folder, lower?: Folder): boolean =>
  upper.sourceId === lower?.sourceId && lower.path.startsWith(upper.path.replace(/\/?$/, "/"));

function menuOf(info: Folder) {
  const show = (dialog: "source" | "remove") => (): void => {
    openFolder(info);
    setLayout({ dialog });
  };
  return [
    [
      { label: "Rescan", act: () => scan([info.path]) },
      { label: "Analyse…", act: () => askToAnalyseFolder(info) },
      { label: "Sync sound…", act: () => askToSyncFolder(info) },
      !isSourceAway(info.sourceId) && { label: "Verify…", act: () => askToVerifyFolder(info) },
      { label: "Copy the path", act: () => copyPath(info.path) },
    ],
    [
      info.source && { label: "Settings…", act: show("source") },
      info.source && { label: "Remove from the library…", act: show("remove") },
    ],
  ];
}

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
  const filter = filterFor(props.info);
  const isOpen = (): boolean => isUnfolded[filter] ?? false;
  // A folder that the address opens must be in sight.
  createEffect(
    on(folder, (open) => isAbove(props.info, open) && setUnfolded(filter, (it) => it ?? true)),
  );
  return (
    <>
      <div class="branch" onContextMenu={withMenu(() => menuOf(props.info))}>
        <Show when={props.info.has_children}>
          <IconButton
            icon={ChevronRight}
            label={`Folders in ${props.info.name}`}
            pressed={isOpen()}
            onClick={() => setUnfolded(filter, !isOpen())}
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
          aria-pressed={folder() !== undefined && filterFor(folder()!) === filter}
          onClick={() => openFolder(props.info)}
        >
          {props.info.online === null ? <FolderIcon /> : <HardDrive class="source" />}
          <span>
            <Name text={props.info.name} />
          </span>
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
