import { createResource, For, type JSX, Match, onMount, Switch } from "solid-js";
import { get } from "../api/client";
import type { Collection, Facet } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { answer, dismiss, guardText, type Question } from "./questions";

async function namesOf(kind: "keywords" | "collections"): Promise<string[]> {
  if (kind === "collections")
    return (await get<Collection[]>(kind)).filter((it) => it.clips).map((it) => it.name);
  const facet = (await get<Facet[]>("facets")).find((it) => it.filter === "keyword");
  return facet?.choices.map((choice) => choice.label) ?? [];
}

export function QuestionDialog(props: { question: Question }): JSX.Element {
  const question = props.question;
  let field: (HTMLInputElement & HTMLTextAreaElement) | undefined;
  const [names] = createResource(question.suggestions, (kind) => namesOf(kind).catch(() => []));
  guardText(() => !!field?.value && (field.value !== question.value || !!question.problem));
  // A name is typed over, and a note or a refused answer is gone on with.
  onMount(() => question.isLong || question.problem || field?.select());
  const submit = (event: Event): void => {
    event.preventDefault();
    answer(question, field?.value ?? "");
  };
  return (
    <Dialog title={question.title} class="question" onClose={() => dismiss(question)}>
      <form onSubmit={submit}>
        <Switch>
          <Match when={question.isLong}>
            <textarea
              ref={field}
              aria-label="Text"
              rows="4"
              value={question.value ?? ""}
              autofocus
              onKeyDown={(event) =>
                event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)
              }
            />
          </Match>
          <Match when={question.value !== null}>
            <input
              ref={field}
              aria-label="Text"
              list="names"
              value={question.value ?? ""}
              autofocus
            />
          </Match>
        </Switch>
        <datalist id="names">
          <For each={names()}>{(name) => <option value={name} />}</For>
        </datalist>
        <Problem reason={question.problem} />
        <footer>
          <small>{question.hint}</small>
          <button type="submit" class="primary" autofocus={question.value === null}>
            {question.action ?? "Save"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
