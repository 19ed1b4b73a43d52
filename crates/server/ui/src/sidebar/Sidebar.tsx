import Film from "lucide-solid/icons/film";
import Plus from "lucide-solid/icons/plus";
import RefreshCw from "lucide-solid/icons/refresh-cw";
import Settings from "lucide-solid/icons/settings-2";
import ShieldCheck from "lucide-solid/icons/shield-check";
import { type JSX, Show } from "solid-js";
import { askToVerifyFolder } from "../checks/actions";
import { IconButton } from "../parts/IconButton";
import { SoundFacet } from "../sound/SoundFacet";
import { addFolder, scan } from "../state/folders";
import { layout, setLayout } from "../state/layout";
import { isSourceAway, sources } from "../state/library";
import { openFolder } from "../state/navigation";
import { folder } from "../state/search";
import { Collections } from "./Collections";
import { Facets } from "./Facets";
import { Folders } from "./Folders";
import { StringOuts } from "./StringOuts";

export function Sidebar(): JSX.Element {
  return (
    <nav class="sidebar" aria-label="Library">
      <h3>
        Sources
        <Show when={folder()?.source}>
          <IconButton
            icon={Settings}
            label={`Settings of ${folder()!.name}`}
            onClick={() => setLayout("dialog", "source")}
          />
        </Show>
        <IconButton
          icon={ShieldCheck}
          label={folder() ? `Verify ${folder()!.name}` : "Verify every source"}
          disabled={!!folder() && isSourceAway(folder()!.sourceId)}
          onClick={() => askToVerifyFolder(folder())}
        />
        <IconButton
          icon={RefreshCw}
          label={folder() ? `Rescan ${folder()!.name}` : "Rescan every source"}
          onClick={() => scan(folder() ? [folder()!.path] : [])}
        />
        <IconButton icon={Plus} label="Add a folder" keys="A" onClick={addFolder} />
      </h3>
      <div class="branch">
        <button
          type="button"
          class="entry"
          aria-pressed={!folder() && !layout.stringOut}
          onClick={() => openFolder()}
        >
          <Film />
          <span>All clips</span>
        </button>
      </div>
      <Folders folders={sources()?.map((it) => ({ ...it, sourceId: it.source!.id })) ?? []} />
      <StringOuts />
      <Collections />
      <SoundFacet />
      <Facets />
    </nav>
  );
}
