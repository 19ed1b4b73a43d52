/** Changing the logs of the selected clips. */

import { get, send } from "../api/client";
import type { Change, ClipInfo, Edit, Mark } from "../api/types";
import { announceNow } from "../state/library";
import { refresh } from "../state/refresh";
import { results } from "../state/results";
import { focused, selected } from "../state/selection";
import { attempt, say } from "../state/toasts";
import { waitFor } from "../state/turns";
import { capitalised, count, nameOf } from "../text/format";
import { ask, type Question } from "./questions";

const NONE_SELECTED = "Select some clips first.";

/** Changes go one after another, or two quick keys could land in the wrong order. */
let lastChange: Promise<unknown> = Promise.resolve();

function change(path: string, body?: unknown): Promise<Change | null> {
  const list = results()?.search;
  const made = lastChange.then(async () => {
    const made = (await (await send("POST", path, body, list)).json()) as Change | null;
    if (made) announceNow(made.revision);
    return made;
  });
  lastChange = made.catch(() => {});
  return made;
}

/** For an action that starts from a stored value, which an earlier key may still be changing. */
export function whenSaved(action: () => unknown): void {
  waitFor(lastChange.then(() => refresh()).then(action));
}

/** One clip's change shows by itself. A change to many is announced, with the way back. */
export async function save(edit: Partial<Edit>, clips: number[]): Promise<void> {
  const made = (await change("edits", { clips, edit }))!;
  if (clips.length === 1) return;
  if (made.clips === 0) say(`Nothing changed in the ${count(clips.length, "clip")}.`);
  else say(`${capitalised(made.description)}: ${count(made.clips, "clip")}. Ctrl+Z undoes it.`);
}

export function edit(edit: Partial<Edit>, clips = [...selected()]): void {
  if (clips.length === 0) say(NONE_SELECTED);
  else attempt(save(edit, clips));
}

export function step(direction: "undo" | "redo"): void {
  const did = direction === "undo" ? "Undid" : "Redid";
  const report = (made: Change | null): void =>
    say(
      made
        ? `${did} ${made.description} on ${count(made.clips, "clip")}.`
        : `There is nothing to ${direction}.`,
    );
  attempt(change(direction).then(report));
}

/** A question about the clips that are selected now, whatever is by the time that it is answered. */
export function aboutSelection(
  question: Omit<Question, "save">,
  toEdit: (text: string) => Partial<Edit>,
): Question {
  const [clips, clip] = [[...selected()], focused()?.clip];
  const subject = clip && clips.length === 1 ? nameOf(clip) : count(clips.length, "clip");
  return {
    ...question,
    title: `${question.title} (${subject})`,
    save: (text) => save(toEdit(text), clips),
  };
}

function askAboutSelection(...question: Parameters<typeof aboutSelection>): void {
  if (selected().size === 0) say(NONE_SELECTED);
  else ask(aboutSelection(...question));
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

export function askForField(): void {
  const hint = "Its name, a colon and its value, as in Lens: 50 mm.";
  askAboutSelection({ title: "Add a field", hint }, (text) => {
    const [, name, value] = /^([^:=]+)[:=]\s*(\S.*)$/.exec(text) ?? [];
    if (!name || !value) throw new Error("type a name, a colon and a value");
    return { fields: { [name]: value } };
  });
}

export function askForNote(): void {
  const [question, [id]] = [{ title: "Note", isLong: true }, selected()];
  if (selected().size !== 1) {
    const hint = "It is added to each clip’s note.";
    return askAboutSelection({ ...question, hint }, (add_note) => ({ add_note }));
  }
  // The answer replaces the note, so it starts from what is stored, whoever wrote that.
  const open = ({ note }: ClipInfo): void =>
    askAboutSelection(
      { ...question, hint: "Shift+Enter starts a new line.", value: note ?? "" },
      (note) => ({ note }),
    );
  waitFor(lastChange.then(() => get<ClipInfo>(`clips/${id}`)).then(open));
}

/** Adds a mark to the selected clip, or rewords the one that is at its frames. */
export function askForMark(frame: number, last_frame: number | null): void {
  const isIt = (mark: Mark): boolean => mark.frame === frame && mark.last_frame === last_frame;
  whenSaved(() =>
    askAboutSelection(
      {
        title: last_frame === null ? "Marker" : "Select",
        hint: "Its words are searchable, and may be left out.",
        value: focused()?.clip.marks.find(isIt)?.text ?? "",
      },
      (text) => ({ add_marks: [{ frame, last_frame, text }] }),
    ),
  );
}
