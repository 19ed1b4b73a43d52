/** Changing the logs of the selected clips. */

import { get } from "../api/client";
import type { Change, ClipInfo, Edit, Mark } from "../api/types";
import { revealCursor } from "../state/scroll";
import { focused, selected } from "../state/selection";
import { attempt, say } from "../state/toasts";
import { capitalised, count, nameOf } from "../text/format";
import { ask, type Question } from "./questions";
import { inOrder, listToHold, post, whenSaved } from "./saving";

const NONE_SELECTED = "Select some clips first.";

/** `check` runs just before it is sent, and may refuse it. */
type Save = (edit: Partial<Edit>, check?: () => Promise<void>) => Promise<void>;

/** Edits these clips in the list that is open now, whatever is selected or open by then. */
function saverOf(clips: number[]): Save {
  const list = listToHold();
  if (clips.length === 1) revealCursor();
  return async (edit, check) => {
    const send = async (): Promise<Change | null> => {
      await check?.();
      return post("edits", { clips, edit }, list);
    };
    const made = (await inOrder(send, edit))!;
    // One clip's change shows by itself. A change to many is announced, with the way back.
    if (clips.length === 1) return;
    if (made.clips === 0) say(`Nothing changed in the ${count(clips.length, "clip")}.`);
    else say(`${capitalised(made.description)}: ${count(made.clips, "clip")}. Ctrl+Z undoes it.`);
  };
}

export function edit(edit: Partial<Edit>, clips = [...selected()]): void {
  if (clips.length === 0) say(NONE_SELECTED);
  else attempt(saverOf(clips)(edit));
}

export function step(direction: "undo" | "redo"): void {
  const did = direction === "undo" ? "Undid" : "Redid";
  const report = (made: Change | null): void =>
    say(
      made
        ? `${did} ${made.description}${made.clips ? ` on ${count(made.clips, "clip")}` : ""}.`
        : `There is nothing to ${direction}.`,
    );
  attempt(inOrder(() => post(direction)).then(report));
}

/** A question about the clips that are selected now, whatever is by the time that it is answered. */
export function aboutSelection(
  question: Omit<Question, "save">,
  toEdit: (text: string) => Partial<Edit>,
  check?: () => Promise<void>,
): Question {
  const [save, clip] = [saverOf([...selected()]), focused()?.clip];
  const subject = clip && selected().size === 1 ? nameOf(clip) : count(selected().size, "clip");
  const title = `${question.title} (${subject})`;
  return { ...question, title, save: async (text) => save(toEdit(text), check) };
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

function askForOneNote({ id, note }: ClipInfo): void {
  let seen = note;
  // The answer replaces the note, which another window may have changed since it was shown.
  const check = async (): Promise<void> => {
    const [before, { note }] = [seen, await get<ClipInfo>(`clips/${id}`)];
    seen = note;
    if (note && note !== before)
      throw new Error(`the note has been changed to “${note}”. Save again to replace that`);
  };
  const hint = "Shift+Enter starts a new line.";
  const question = { title: "Note", hint, isLong: true, value: note ?? "" };
  askAboutSelection(question, (text) => ({ note: text }), check);
}

export function askForNote(): void {
  const question = { title: "Note", hint: "It is added to each clip’s note.", isLong: true };
  whenSaved("note", () =>
    selected().size === 1 && focused()
      ? askForOneNote(focused()!.clip)
      : askAboutSelection(question, (add_note) => ({ add_note })),
  );
}

/** Adds a mark to the selected clip, or rewords the one that is at its frames. */
export function askForMark(frame: number, last_frame: number | null): void {
  const isIt = (mark: Mark): boolean => mark.frame === frame && mark.last_frame === last_frame;
  whenSaved("marks", () =>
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
