import Bookmark from "lucide-solid/icons/bookmark";
import Library from "lucide-solid/icons/library";
import Pencil from "lucide-solid/icons/pencil";
import X from "lucide-solid/icons/x";
import { Index, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { Collection } from "../api/types";
import { askToRename, remove } from "../log/collections";
import { IconButton } from "../parts/IconButton";
import { withMenu } from "../parts/Menu";
import { Name } from "../parts/Name";
import { createFetched } from "../state/latest";
import { revision } from "../state/library";
import { goTo } from "../state/navigation";
import { query } from "../state/search";
import { number } from "../text/format";

export function Collections(): JSX.Element {
  const all = createFetched(revision, () => get<Collection[]>("collections"));
  return (
    <Show when={all()?.length}>
      <section aria-label="Collections">
        <h3>Collections</h3>
        <Index each={all()}>{(it) => <Entry collection={it()} />}</Index>
      </section>
    </Show>
  );
}

function Entry(props: { collection: Collection }): JSX.Element {
  const isOpen = (): boolean => query().trim() === props.collection.query;
  const menuOf = (collection: Collection) => [
    [
      { label: "Rename…", act: () => askToRename(collection) },
      { label: "Delete", act: () => remove(collection) },
    ],
  ];
  return (
    <div class="collection-entry" onContextMenu={withMenu(() => menuOf(props.collection))}>
      <button
        type="button"
        class="entry"
        title={props.collection.query}
        aria-pressed={isOpen()}
        onClick={() => goTo(undefined, isOpen() ? "" : props.collection.query)}
      >
        {props.collection.kind === "search" ? <Bookmark /> : <Library />}
        <span>
          <Name text={props.collection.name} />
        </span>
        <small>{props.collection.clips && number(props.collection.clips)}</small>
      </button>
      <Show when={isOpen()}>
        <IconButton
          icon={Pencil}
          label={`Rename ${props.collection.name}`}
          onClick={() => askToRename(props.collection)}
        />
        <IconButton
          icon={X}
          label={`Delete ${props.collection.name}`}
          onClick={() => remove(props.collection)}
        />
      </Show>
    </div>
  );
}
