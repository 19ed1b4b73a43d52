import FolderPlus from "lucide-solid/icons/library";
import Star from "lucide-solid/icons/star";
import Note from "lucide-solid/icons/sticky-note";
import Tag from "lucide-solid/icons/tag";
import X from "lucide-solid/icons/x";
import { For, type JSX, Show } from "solid-js";
import type { ClipInfo, Edit } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { focused, selected } from "../state/selection";
import { inTurn } from "../state/turns";
import { askForCollection, askForKeywords, askForNote, edit } from "./actions";
import { Fields } from "./Fields";
import { whenSaved } from "./saving";

export type Log = Pick<ClipInfo, "rating" | "keywords" | "collections" | "note" | "fields">;

interface Props {
  /** That of the selected clip, or what the selected clips have in common. */
  log: Log;
  standIn: (field: string) => string | undefined;
  children?: JSX.Element;
}

/** On one clip, its own last star takes the rating away. Of several, a star sets them all. */
function rate(stars: number): void {
  whenSaved("rating", () => {
    const hasIt = selected().size === 1 && focused()?.clip.rating === stars;
    edit({ rating: hasIt ? 0 : stars });
  });
}

/** Its controls act on the selection, as their keys do. */
export function LogView(props: Props): JSX.Element {
  const chips = (names: string[], kind: string, remove: (name: string) => Partial<Edit>) => (
    <For each={names}>
      {(name) => (
        <span class={`chip ${kind}`}>
          {name}
          <IconButton icon={X} label={`Remove ${name}`} onClick={() => edit(remove(name))} />
        </span>
      )}
    </For>
  );
  return (
    <section class="log" aria-label="Log">
      <div class="log-controls">
        <For each={[1, 2, 3, 4, 5]}>
          {(stars) => (
            <IconButton
              icon={Star}
              label={`Rate ${stars}`}
              keys={`${stars}`}
              pressed={stars <= (props.log.rating ?? 0)}
              onClick={() => inTurn(() => rate(stars))}
            />
          )}
        </For>
        <IconButton icon={Tag} label="Keywords" keys="W" onClick={() => inTurn(askForKeywords)} />
        <IconButton icon={Note} label="Note" keys="N" onClick={() => inTurn(askForNote)} />
        <IconButton
          icon={FolderPlus}
          label="Add to a collection"
          keys="C"
          onClick={() => inTurn(askForCollection)}
        />
      </div>
      <div class="chips">
        {chips(props.log.keywords, "keyword", (name) => ({ remove_keywords: [name] }))}
        {chips(props.log.collections, "collection", (name) => ({ remove_from: [name] }))}
      </div>
      <Show when={props.log.note}>
        <p class="note">{props.log.note}</p>
      </Show>
      <Fields fields={props.log.fields} standIn={props.standIn} />
      {props.children}
    </section>
  );
}
