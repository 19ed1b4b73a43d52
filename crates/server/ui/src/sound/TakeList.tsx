import { createEffect, For, type JSX, Show } from "solid-js";
import { Name } from "../parts/Name";
import { Thumbnail } from "../parts/Thumbnail";
import { count, date, joined, length, nameOf, pathOf } from "../text/format";
import { slateText } from "../text/sound";
import type { Take, Takes } from "./takes";

interface Props {
  takes: Takes | undefined;
  chosen: Take | undefined;
  onChoose: (take: Take) => void;
  onSearch: (text: string) => void;
}

const idOf = (take: Take): string => `take-${take.clip.id}`;

/** A field to search by, from which the arrows go through the takes below it. */
export function TakeList(props: Props): JSX.Element {
  const offered = (): Take[] => props.takes?.offered ?? [];
  const unlisted = (): number => (props.takes?.total ?? 0) - offered().length;
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = offered()[offered().indexOf(props.chosen!) + step];
    if (next) props.onChoose(next);
  };
  createEffect(() => {
    if (props.chosen)
      document.getElementById(idOf(props.chosen))?.scrollIntoView({ block: "nearest" });
  });

  return (
    <>
      <input
        type="text"
        role="combobox"
        aria-label="Find a take"
        aria-controls="takes"
        aria-expanded="true"
        aria-activedescendant={props.chosen && idOf(props.chosen)}
        placeholder="Find a take: its name, scene:12 take:3, reel:, is:circled, -is:synced"
        autofocus
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => props.onSearch(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="takes">
        <div id="takes" role="listbox" aria-label="Takes">
          <For each={offered()}>
            {(take) => (
              <div
                id={idOf(take)}
                role="option"
                aria-selected={take === props.chosen}
                title={pathOf(take.clip)}
                onClick={() => props.onChoose(take)}
              >
                <div class="picture">
                  <Thumbnail clip={take.clip} />
                </div>
                <b>
                  <Name text={nameOf(take.clip)} />
                </b>
                <span>{joined(slateText(take.clip), take.clip.circled && "circled")}</span>
                <span>{take.clip.timecode}</span>
                <span>{length(take.clip.duration_s)}</span>
                <span>{date(take.clip.created).slice(0, 10)}</span>
                <em>{joined(take.evidence, take.clip.status !== "online" && take.clip.status)}</em>
              </div>
            )}
          </For>
        </div>
        <Show when={props.takes?.total === 0}>
          <p class="hint">No sound file matches.</p>
        </Show>
        <Show when={unlisted() > 0}>
          <p class="hint">{count(unlisted(), "more take")}: search for them.</p>
        </Show>
      </div>
    </>
  );
}
