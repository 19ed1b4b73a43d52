import { createSignal, For, type JSX, onMount, Show } from "solid-js";
import { reasonOf } from "../api/client";
import type { Addition } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { Tick } from "../parts/Tick";
import { currentCutChoice, searchMatchesMarks } from "../state/cutChoice";
import { results, total } from "../state/results";
import { selected } from "../state/selection";
import { stringOuts, targetStringOut } from "../state/stringOuts";
import { waitFor } from "../state/turns";
import { count, joined, nameOf } from "../text/format";
import { timecodeAt } from "../text/timecode";
import {
  type Adding,
  additionOf,
  additionOfMoments,
  momentOptions,
  type Part,
  type Piece,
  setAdding,
  setMomentOptions,
} from "./adding";
import { addTo, entries } from "./changes";

const PARTS = {
  marks: ["The marks that match", "A marker comes with 2 seconds on each side"],
  selects: ["Their selects", "A clip that has none goes in whole"],
  whole: ["The whole clips", "Whatever selects they have"],
} satisfies Record<Part, [string, string]>;

const names = new Intl.Collator("en", { sensitivity: "base" });
const close = (): void => setAdding(undefined);

function describe({ clip, select }: Piece): string {
  const ends = select && [select.frame, select.last_frame!].map((it) => timecodeAt(clip, it));
  return joined(nameOf(clip), ends?.join(" – ") ?? "the whole clip");
}

export function AddDialog(props: { adding: Adding }): JSX.Element {
  const { piece, moments, refused } = props.adding;
  let field!: HTMLInputElement;
  onMount(() => field.select());
  const parts = (Object.keys(PARTS) as Part[]).slice(searchMatchesMarks() ? 0 : 1);
  const [part, setPart] = createSignal(refused?.part ?? parts[0]!);
  const [name, setName] = createSignal(refused?.name ?? targetStringOut()?.name ?? "");
  const [onlySelected, setOnlySelected] = createSignal(
    refused?.onlySelected ?? selected().size > 0,
  );

  const known = () => stringOuts().find((it) => names.compare(it.name, name().trim()) === 0);
  const clips = (): number =>
    onlySelected() ? selected().size : total() - (results()?.total_lapsed ?? 0);
  const addition = async (): Promise<Addition> => {
    if (piece) return additionOf(piece);
    if (moments) return additionOfMoments(moments);
    const options = { onlySelected: onlySelected(), matchingMarks: part() === "marks" };
    return { ...(await currentCutChoice(options)), whole: part() === "whole" };
  };
  const action = (): string => {
    if (moments) return `Add ${count(moments.length, "moment")}`;
    return piece ? "Add" : `Add from ${count(clips(), "clip")}`;
  };
  /** It closes at once, so that the next key is not lost to it. That key waits for the outcome. */
  const submit = (event: Event): void => {
    const asked = { name: name().trim(), part: part(), onlySelected: onlySelected() };
    const askAgain = (error: unknown): unknown =>
      setAdding({ piece, moments, refused: { ...asked, problem: reasonOf(error) } });
    event.preventDefault();
    waitFor(addTo(known() ?? { name: asked.name }, addition()).catch(askAgain));
    close();
  };
  return (
    <Dialog title="Add to a string-out" class="question adding" onClose={close}>
      <form onSubmit={submit}>
        <input
          ref={field}
          class="name-field"
          aria-label="Name"
          placeholder="Its name"
          list="string-out-names"
          value={name()}
          autofocus
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <datalist id="string-out-names">
          <For each={stringOuts()}>{(it) => <option value={it.name} />}</For>
        </datalist>
        <Show when={piece}>{(it) => <p class="staying">{describe(it())}</p>}</Show>
        <Show when={moments}>
          <Tick
            checked={momentOptions().hasMargins}
            onChange={(hasMargins) => setMomentOptions({ hasMargins })}
          >
            With 2 seconds on each side
          </Tick>
        </Show>
        <Show when={!piece && !moments}>
          <For each={parts}>
            {(key) => (
              <label class="preset">
                <input
                  type="radio"
                  name="part"
                  checked={part() === key}
                  onChange={() => setPart(key)}
                />
                <b>{PARTS[key][0]}</b>
                <small>{PARTS[key][1]}</small>
              </label>
            )}
          </For>
          <Show when={selected().size > 0}>
            <Tick checked={onlySelected()} onChange={setOnlySelected}>
              {`Only the ${count(selected().size, "selected clip")}`}
            </Tick>
          </Show>
        </Show>
        <Problem reason={refused?.problem} />
        <footer>
          <small>
            {known() ? `It has ${entries(known()!.entries)}.` : "A new name makes a string-out."}
          </small>
          <button type="submit" class="primary" disabled={!name().trim()}>
            {action()}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
