import { createEffect, For, type JSX, on } from "solid-js";
import { shows, toggle } from "../state/layout";
import { selected } from "../state/selection";
import { fieldOf } from "../text/format";
import { aboutSelection, askForField, whenSaved } from "./actions";
import { answer, type Question } from "./questions";

const SLATE = ["Scene", "Take"];

interface Props {
  fields: Record<string, string>;
  /** What stands where a field is empty: the camera's own value, or that the clips differ. */
  standIn: (name: string) => string | undefined;
}

export function typeScene(): void {
  if (!shows("inspector")) toggle("inspector");
  whenSaved(() => document.querySelector<HTMLInputElement>(".fields input")?.select());
}

/** The fields of the selected clips, typed in place. Scene and Take are always on offer. */
export function Fields(props: Props): JSX.Element {
  const isSlate = (name: string) => SLATE.some((it) => it.toLowerCase() === name.toLowerCase());
  const names = () => [...SLATE, ...Object.keys(props.fields).filter((name) => !isSlate(name))];
  return (
    <div class="fields">
      <For each={names()}>
        {(name) => (
          <Field
            name={name}
            value={fieldOf(props.fields, name) ?? ""}
            standIn={props.standIn(name)}
          />
        )}
      </For>
      <button type="button" class="link" onClick={askForField}>
        Add a field…
      </button>
    </div>
  );
}

function Field(props: { name: string; value: string; standIn: string | undefined }): JSX.Element {
  const name = props.name;
  let input!: HTMLInputElement;
  /** From the first letter until it is saved, and about the clips that were selected then. */
  let typing: Question | undefined;
  const showStored = (): unknown => typing ?? (input.value = props.value);
  createEffect(on([() => props.value, selected], showStored));

  const start = (): void => {
    const question = { title: name, hint: "An empty field is removed." };
    typing ??= aboutSelection(question, (text) => ({ fields: { [name]: text } }));
  };
  const finish = (): void => {
    const question = typing;
    typing = undefined;
    if (!question) return;
    const save = (text: string) => question.save(text).finally(() => whenSaved(showStored));
    answer({ ...question, save }, input.value);
  };
  const leave = (event: KeyboardEvent): void => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") {
      typing = undefined;
      showStored();
    }
    input.blur();
  };
  return (
    <label>
      <span title={name}>{name}</span>
      <input
        ref={input}
        type="text"
        placeholder={props.standIn ?? ""}
        spellcheck={false}
        onInput={start}
        onKeyDown={leave}
        onBlur={finish}
      />
    </label>
  );
}
