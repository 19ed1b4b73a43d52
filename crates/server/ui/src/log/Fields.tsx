import { createEffect, For, type JSX, on, onCleanup, Show } from "solid-js";
import { labelNamed } from "../corrections/labels";
import { shows, toggle } from "../state/layout";
import { refresh } from "../state/refresh";
import { selected } from "../state/selection";
import { fieldOf } from "../text/format";
import { aboutSelection, askForField, edit } from "./actions";
import { answer, ask, guardText, type Question } from "./questions";

const SLATE = ["Scene", "Take"];

interface Props {
  fields: Record<string, string>;
  /** What stands where a field is empty: the camera's own value, or that the clips differ. */
  standIn: (name: string) => string | undefined;
}

export function typeScene(): void {
  if (!shows("inspector")) toggle("inspector");
  document.querySelector<HTMLInputElement>(".fields input")?.select();
}

/** The fields of the selected clips, typed in place. Scene and Take are always on offer. */
export function Fields(props: Props): JSX.Element {
  const isSlate = (name: string) => SLATE.some((it) => it.toLowerCase() === name.toLowerCase());
  const names = () => [...SLATE, ...Object.keys(props.fields).filter((name) => !isSlate(name))];
  return (
    <div class="fields">
      <For each={names()}>
        {(name) => (
          <>
            <Field
              name={name}
              value={fieldOf(props.fields, name) ?? ""}
              standIn={props.standIn(name)}
            />
            {/* A sheet or an earlier release stored it, and it corrects nothing until it is set. */}
            <Show when={labelNamed(name)}>
              <button
                type="button"
                class="link"
                onClick={() => edit({ fields: { [name]: props.fields[name]! } })}
              >
                Use as the clip’s {labelNamed(name)}
              </button>
            </Show>
          </>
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
  let stored = "";
  const showStored = (): void => {
    if (typing) return;
    input.value = stored;
    if (input === document.activeElement) input.select();
  };
  createEffect(
    on([() => props.value, selected], ([value]) => {
      stored = value;
      showStored();
    }),
  );
  guardText(() => typing !== undefined);
  // Its clip has left the list in mid-word, and the rest must not be taken for keys.
  onCleanup(() => {
    if (typing) ask({ ...typing, value: input.value, problem: "it is no longer on screen" });
    typing = undefined;
  });

  const start = (): void => {
    const question = { title: name, hint: "An empty field is removed." };
    typing ??= aboutSelection(question, (text) => ({ fields: { [name]: text } }));
  };
  const finish = (): void => {
    const question = typing;
    typing = undefined;
    // Where the clips differ it was empty, and leaving it so must not wipe them.
    if (!question || input.value.trim() + stored === "") return;
    const save = (text: string) =>
      question
        .save(text)
        .then(() => refresh())
        .finally(showStored);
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
