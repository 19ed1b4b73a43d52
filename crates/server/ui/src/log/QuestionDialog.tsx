import { createResource, For, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { Collection, Facet } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { type Question, setQuestion } from "./actions";

async function namesOf(kind: "keywords" | "collections"): Promise<string[]> {
  if (kind === "collections")
    return (await get<Collection[]>(kind)).filter((it) => it.clips).map((it) => it.name);
  const facet = (await get<Facet[]>("facets")).find((it) => it.filter === "keyword");
  return facet?.choices.map((choice) => choice.label) ?? [];
}

export function QuestionDialog(props: { question: Question }): JSX.Element {
  const question = props.question;
  let field!: HTMLInputElement & HTMLTextAreaElement;
  const [names] = createResource(question.suggestions, (kind) => namesOf(kind).catch(() => []));
  const answer = (event: Event): void => {
    event.preventDefault();
    question.answer(field.value.trim());
    setQuestion(undefined);
  };
  return (
    <Dialog title={question.title} class="question" onClose={() => setQuestion(undefined)}>
      <form onSubmit={answer}>
        <Show
          when={question.isLong}
          fallback={
            <input
              ref={field}
              aria-label="Text"
              list="names"
              value={question.value ?? ""}
              autofocus
            />
          }
        >
          <textarea
            ref={field}
            aria-label="Text"
            rows="4"
            value={question.value ?? ""}
            autofocus
            onKeyDown={(event) =>
              event.key === "Enter" && !event.shiftKey && !event.isComposing && answer(event)
            }
          />
        </Show>
        <datalist id="names">
          <For each={names()}>{(name) => <option value={name} />}</For>
        </datalist>
        <footer>
          <small>{question.hint}</small>
          <button type="submit" class="primary">
            Save
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
