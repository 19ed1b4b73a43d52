import Bookmark from "lucide-solid/icons/bookmark";
import Library from "lucide-solid/icons/library";
import X from "lucide-solid/icons/x";
import { batch, Index, type JSX, Show } from "solid-js";
import { get, send } from "../api/client";
import type { Collection } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { createFetched } from "../state/latest";
import { revision } from "../state/library";
import { query, setFolder, setTyped } from "../state/results";
import { attempt, say } from "../state/toasts";
import { number } from "../text/format";

function open(collection: Collection): void {
  const isOpen = query() === collection.query;
  batch(() => {
    setFolder(undefined);
    setTyped(isOpen ? "" : collection.query);
  });
}

async function remove({ name, clips }: Collection): Promise<void> {
  await send("DELETE", "collections", undefined, { name });
  say(clips ? `Deleted ${name}. Its clips stay, and Ctrl+Z undoes it.` : `Deleted ${name}.`);
}

export function Collections(): JSX.Element {
  const all = createFetched(revision, () => get<Collection[]>("collections"));
  return (
    <Show when={all()?.length}>
      <section aria-label="Collections">
        <h3>Collections</h3>
        <Index each={all()}>
          {(it) => (
            <div class="collection-entry">
              <button
                type="button"
                class="entry"
                title={it().query}
                aria-pressed={query() === it().query}
                onClick={() => open(it())}
              >
                {it().clips ? <Library /> : <Bookmark />}
                <span>{it().name}</span>
                <small>{it().clips && number(it().clips!)}</small>
              </button>
              <Show when={query() === it().query}>
                <IconButton
                  icon={X}
                  label={`Delete ${it().name}`}
                  onClick={() => attempt(remove(it()))}
                />
              </Show>
            </div>
          )}
        </Index>
      </section>
    </Show>
  );
}
