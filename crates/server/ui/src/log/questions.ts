/** Asking for a line of text. What is typed is never lost: if it cannot be saved, it comes back. */

import { createSignal, onCleanup } from "solid-js";
import { reasonOf } from "../api/client";

export interface Question {
  title: string;
  hint: string;
  /** With `null` there is nothing to type, only to agree to. */
  value?: string | null;
  /** Whether Shift+Enter starts a new line. */
  isLong?: boolean;
  suggestions?: "keywords" | "collections";
  /** What the button says, if not "Save". */
  action?: string;
  /** Why it is asked again. */
  problem?: string;
  save: (text: string) => Promise<unknown>;
}

const [questions, setQuestions] = createSignal<Question[]>([]);

/** One that comes back waits behind any that is being typed in. */
export const question = (): Question | undefined => questions()[0];
export const ask = (asked: Question): void => void setQuestions([...questions(), asked]);
export const dismiss = (asked: Question): void =>
  void setQuestions(questions().filter((it) => it !== asked));

/** It closes at once, so that the next key is not lost to it. */
export function answer(asked: Question, text: string): void {
  dismiss(asked);
  asked
    .save(text.trim())
    .catch((error: unknown) =>
      ask({ ...asked, value: asked.value === null ? null : text, problem: reasonOf(error) }),
    );
}

/** For as long as the component lasts, the browser asks before it leaves a page with such text. */
export function guardText(isUnsaved: () => boolean): void {
  const leaving = new AbortController();
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault(), leaving);
  onCleanup(() => leaving.abort());
}
