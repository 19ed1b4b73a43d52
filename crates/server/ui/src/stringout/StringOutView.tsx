import ArrowLeft from "lucide-solid/icons/arrow-left";
import Clapperboard from "lucide-solid/icons/clapperboard";
import Pencil from "lucide-solid/icons/pencil";
import { createSignal, type JSX, Match, Show, Switch } from "solid-js";
import { bindKeys, type Keymap } from "../input/keyboard";
import { IconButton } from "../parts/IconButton";
import { closeStringOut } from "../state/stringOuts";
import { waitFor } from "../state/turns";
import { joined } from "../text/format";
import { askToRename, entries } from "./changes";
import { Controls } from "./Controls";
import { asTimecode, createContents } from "./cuts";
import { createEditing } from "./editing";
import { EntryList } from "./EntryList";
import { Monitor } from "./Monitor";
import { createPlayhead } from "./playhead";

/** Shows one string-out, and lasts for as long as that is open. */
export function StringOutView(props: { id: number }): JSX.Element {
  const id = props.id;
  const decks = (<div class="decks" />) as HTMLDivElement;
  const contents = createContents(id);
  const { name, cuts } = contents;
  const playhead = createPlayhead(cuts, decks);
  const editing = createEditing(id, contents, playhead);
  const [dragged, setDragged] = createSignal<number>();
  // A key that follows its opening is meant for its entries.
  waitFor(contents.reload());
  const keymap: Keymap = {
    Escape: closeStringOut,
    // Not the inspector's here, even while there is no entry to trim.
    i: () => {},
    "Mod+z": (event) => editing.undo(event.shiftKey ? "redo" : "undo"),
  };
  bindKeys(() => keymap);

  return (
    <section class="viewer string-out" aria-label="String-out" data-state={playhead.state()}>
      <header>
        <IconButton icon={ArrowLeft} label="Back" keys="Esc" onClick={closeStringOut} />
        <b title={name() ?? ""}>{name()}</b>
        <small>
          {cuts()[0] &&
            joined(entries(cuts().length), asTimecode(cuts()[0]!.clip, contents.lengthS()))}
        </small>
        <Show when={name()}>
          <IconButton
            icon={Pencil}
            label="Rename it"
            onClick={() => askToRename({ id, name: name()! })}
          />
        </Show>
      </header>
      <div class="bench">
        <Switch>
          <Match when={playhead.cut()}>
            {(cut) => (
              <>
                <div class="screen">
                  <Monitor playhead={playhead} decks={decks} frame={dragged()} />
                  <Controls
                    cut={cut()}
                    contents={contents}
                    playhead={playhead}
                    editing={editing}
                    onDrag={setDragged}
                  />
                </div>
                <EntryList cuts={cuts()} playhead={playhead} editing={editing} />
              </>
            )}
          </Match>
          <Match when={name() !== undefined}>
            <div class="nothing">
              <Clapperboard />
              <p>
                {name() === null
                  ? "This string-out has been deleted."
                  : "It is empty. V adds the selected clips to it, or in the viewer the select in hand."}
              </p>
              <button type="button" onClick={closeStringOut}>
                Back to the clips
              </button>
            </div>
          </Match>
        </Switch>
      </div>
    </section>
  );
}
