import Clapperboard from "lucide-solid/icons/clapperboard";
import ListPlus from "lucide-solid/icons/list-plus";
import Plus from "lucide-solid/icons/plus";
import { Index, type JSX, Show } from "solid-js";
import type { StringOut } from "../api/types";
import { addChosenMoments } from "../moments/actions";
import { IconButton } from "../parts/IconButton";
import { withMenu } from "../parts/Menu";
import { Name } from "../parts/Name";
import { isAtMoments } from "../state/cutChoice";
import { layout } from "../state/layout";
import { momentTotal } from "../state/moments";
import { total } from "../state/results";
import { aimAt, openStringOut, stringOuts, targetStringOut } from "../state/stringOuts";
import { addClips } from "../stringout/adding";
import { askToCreate, askToRename, duplicate, remove } from "../stringout/changes";
import { number } from "../text/format";

const menuOf = (it: StringOut) => [
  [
    { label: "Open", act: () => openStringOut(it.id) },
    it.id !== targetStringOut()?.id && { label: "Make V add to it", act: () => aimAt(it.id) },
  ],
  [
    { label: "Rename…", act: () => askToRename(it) },
    it.entries > 0 && { label: "Duplicate…", act: () => duplicate(it) },
    { label: "Delete", act: () => remove(it) },
  ],
];

export function StringOuts(): JSX.Element {
  return (
    <section class="string-outs" aria-label="String-outs">
      <h3>
        String-outs
        <IconButton
          icon={ListPlus}
          label="Add to a string-out"
          keys="Shift+V"
          disabled={(isAtMoments() ? momentTotal() : total()) === 0 || layout.stringOut !== null}
          onClick={() => (isAtMoments() ? addChosenMoments(true) : addClips(true))}
        />
        <IconButton icon={Plus} label="New string-out" onClick={askToCreate} />
      </h3>
      <Index each={stringOuts()}>
        {(it) => (
          <button
            type="button"
            class="entry"
            aria-pressed={layout.stringOut === it().id}
            onClick={() => openStringOut(it().id)}
            onContextMenu={withMenu(() => menuOf(it()))}
          >
            <Clapperboard />
            <span>
              <Name text={it().name} />
            </span>
            <Show when={it().id === targetStringOut()?.id}>
              <kbd title="V adds to this one">V</kbd>
            </Show>
            <small>{number(it().entries)}</small>
          </button>
        )}
      </Index>
    </section>
  );
}
