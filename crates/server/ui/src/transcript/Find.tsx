import Search from "lucide-solid/icons/search";
import { type JSX, Show } from "solid-js";
import { bindKeys, type Keymap } from "../input/keyboard";
import type { Span } from "../state/scroll";
import { number } from "../text/format";
import type { Reading } from "./reading";

interface Props {
  reading: Reading;
  phrase: string;
  found: Span[];
  onInput: (phrase: string) => void;
}

/** Enter goes to the next place where it is said, and with Shift to the one before. */
export function Find(props: Props): JSX.Element {
  const { place, goTo } = props.reading;
  let field!: HTMLInputElement;
  const keymap: Keymap = { "Mod+f": () => field.select() };
  bindKeys(() => keymap);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") props.onInput("");
    if (event.key !== "Enter" || event.isComposing) return;
    const starts = props.found.map(([first]) => first);
    const next = event.shiftKey
      ? (starts.findLast((it) => it < place()) ?? starts.at(-1))
      : (starts.find((it) => it > place()) ?? starts[0]);
    if (next !== undefined) goTo(next);
  };
  const tally = (): string => {
    const at = props.found.findIndex(([first]) => first === place());
    return (at < 0 ? "" : `${number(at + 1)} of `) + number(props.found.length);
  };
  return (
    <label class="find">
      <Search />
      <input
        ref={field}
        aria-label="Find in the transcript"
        placeholder="Find in the transcript"
        spellcheck={false}
        value={props.phrase}
        onInput={(event) => props.onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Show when={props.phrase}>
        <small>{tally()}</small>
      </Show>
    </label>
  );
}
