import { createSignal } from "solid-js";
import { send } from "../api/client";
import type { Change, ClipInfo, Edit, Mark } from "../api/types";
import { announceNow } from "../state/library";
import { query } from "../state/results";
import { focused, selected } from "../state/selection";
import { attempt, say } from "../state/toasts";
import { capitalised, count } from "../text/format";

export interface Question {
  title: string;
  hint: string;
  value?: string;
  /** Whether Shift+Enter starts a new line. */
  isLong?: boolean;
  suggestions?: "keywords" | "collections";
  answer: (text: string) => unknown;
}

export const [question, setQuestion] = createSignal<Question>();

/** Changes go one after another, or two quick keys could land in the wrong order. */
let lastChange: Promise<unknown> = Promise.resolve();

function change(path: string, body: unknown, report: (made: Change | null) => void): void {
  const post = async (): Promise<void> => {
    const made = (await (await send("POST", path, body)).json()) as Change | null;
    if (made) announceNow(made.revision);
    report(made);
  };
  lastChange = lastChange.then(post, post);
  attempt(lastChange);
}

/** One clip's change shows by itself. A change to many is announced, with the way back. */
export function edit(edit: Partial<Edit>, clips = [...selected()]): void {
  if (clips.length === 0) return say("Select some clips first.");
  change("edits", { clips, edit }, (made) => {
    if (made && clips.length > 1)
      say(`${capitalised(made.description)}: ${count(made.clips, "clip")}. Ctrl+Z undoes it.`);
  });
}

export function step(direction: "undo" | "redo"): void {
  const did = direction === "undo" ? "Undid" : "Redid";
  change(direction, undefined, (made) =>
    say(
      made
        ? `${did} ${made.description} on ${count(made.clips, "clip")}.`
        : `There is nothing to ${direction}.`,
    ),
  );
}

/** The clips are those selected now, whatever a scan does while the question is open. */
function askAboutSelection(
  about: Omit<Question, "answer">,
  toEdit: (text: string) => Partial<Edit>,
) {
  const clips = [...selected()];
  if (clips.length === 0) return say("Select some clips first.");
  const title = clips.length > 1 ? `${about.title} (${count(clips.length, "clip")})` : about.title;
  setQuestion({ ...about, title, answer: (text) => edit(toEdit(text), clips) });
}

/** Names with commas between them, those to remove after a minus. */
function added(text: string): [add: string[], remove: string[]] {
  const names = text.split(",").map((name) => name.trim());
  const removed = names.filter((name) => name.startsWith("-")).map((name) => name.slice(1));
  return [names.filter((name) => !name.startsWith("-")), removed];
}

export function askForKeywords(): void {
  const hint = "Commas go between keywords. A minus in front removes one.";
  askAboutSelection({ title: "Keywords", hint, suggestions: "keywords" }, (text) => {
    const [add_keywords, remove_keywords] = added(text);
    return { add_keywords, remove_keywords };
  });
}

export function askForCollection(): void {
  const hint = "A new name makes a collection. A minus in front takes the clips out.";
  askAboutSelection({ title: "Add to a collection", hint, suggestions: "collections" }, (text) =>
    text.startsWith("-") ? { remove_from: [text.slice(1)] } : { add_to: [text] },
  );
}

export function askForNote(): void {
  const clip = focused()?.clip;
  const isOne = selected().size === 1 && selected().has(clip?.id ?? 0);
  const hint = isOne ? "Shift+Enter starts a new line." : "It is added to each clip’s note.";
  askAboutSelection(
    { title: "Note", hint, isLong: true, value: (isOne && clip?.note) || "" },
    (text) => (isOne ? { note: text } : { add_note: text }),
  );
}

/** Adds a mark, or rewords the one that is at its frames. */
export function askForMark(clip: ClipInfo, frame: number, last_frame: number | null): void {
  const isIt = (mark: Mark): boolean => mark.frame === frame && mark.last_frame === last_frame;
  setQuestion({
    title: last_frame === null ? "Marker" : "Select",
    hint: "Its words are searchable, and may be left out.",
    value: clip.marks.find(isIt)?.text ?? "",
    answer: (text) => edit({ add_marks: [{ frame, last_frame, text }] }, [clip.id!]),
  });
}

export function askToSaveSearch(): void {
  const q = query();
  setQuestion({
    title: "Save this search",
    hint: q,
    answer: (name) => attempt(send("PUT", "collections", undefined, { name, q })),
  });
}
