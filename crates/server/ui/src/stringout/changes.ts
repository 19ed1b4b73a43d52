/** Making, changing and deleting string-outs. Changes go in order with those to logs. */

import { send } from "../api/client";
import type { Addition, StringOut, StringOutChange, StringOutEdit } from "../api/types";
import { ask } from "../log/questions";
import { inOrder } from "../log/saving";
import { layout } from "../state/layout";
import { announceNow } from "../state/library";
import { aimAt, closeStringOut, openStringOut, reloadStringOuts } from "../state/stringOuts";
import { attempt, say } from "../state/toasts";
import { count } from "../text/format";

/** Its body may still be on its way, and it keeps its turn meanwhile. */
function post(path: string, body: unknown): Promise<StringOutChange> {
  return inOrder(async () => {
    const made = (await (await send("POST", path, await body)).json()) as StringOutChange;
    announceNow(made.revision);
    await reloadStringOuts();
    return made;
  }, {});
}

export const entries = (number: number): string => count(number, "entry", "entries");

export const editStringOut = (id: number, edit: StringOutEdit): Promise<StringOutChange> =>
  post(`string-outs/${id}/edits`, edit);

/** Adds to a string-out or, given only a name, to a new one. */
export async function addTo(
  { id, name }: { id?: number; name: string },
  addition: Promise<Addition>,
): Promise<void> {
  const made = await (id === undefined
    ? post(
        "string-outs",
        addition.then((add) => ({ name, add })),
      )
    : post(`string-outs/${id}/entries`, addition));
  aimAt(made.id);
  say(`Added ${entries(made.added.length)} to ${name}. Ctrl+Z undoes it.`);
}

export function askToCreate(): void {
  ask({
    title: "New string-out",
    hint: "V adds selects and clips to it.",
    action: "Create",
    save: async (name) => aimAt((await post("string-outs", { name })).id),
  });
}

export function askToRename({ id, name }: Pick<StringOut, "id" | "name">): void {
  ask({
    title: `Rename ${name}`,
    hint: "Exports take this name.",
    value: name,
    action: "Rename",
    save: (to) => editStringOut(id, { kind: "rename", to }),
  });
}

export function duplicate({ name }: StringOut): void {
  ask({
    title: `Duplicate ${name}`,
    hint: "Each can then be changed by itself.",
    value: `${name} copy`,
    action: "Duplicate",
    async save(to) {
      openStringOut((await post("string-outs", { name: to, add: { string_out: name } })).id);
    },
  });
}

export function remove({ id, name }: StringOut): void {
  const report = (): void => {
    if (layout.stringOut === id) closeStringOut();
    say(`Deleted ${name}. Its clips stay, and Ctrl+Z undoes it.`);
  };
  attempt(editStringOut(id, { kind: "delete" }).then(report));
}
