/** Saving, renaming and deleting collections and saved searches. One of each can have one name. */

import { Refusal, send } from "../api/client";
import type { Collection } from "../api/types";
import { goTo } from "../state/navigation";
import { query } from "../state/search";
import { attempt, say } from "../state/toasts";
import { ask, type Question } from "./questions";

const NAME_IS_TAKEN = 409;

export function askToSaveSearch(): void {
  const q = query();
  /** It replaces another only under the name that the user was warned of. */
  const question = (warnedOf?: string): Question => ({
    title: "Save this search",
    hint: q,
    async save(name) {
      try {
        await send("PUT", "collections", undefined, { name, q, replace: name === warnedOf });
      } catch (error) {
        if (!(error instanceof Refusal && error.status === NAME_IS_TAKEN)) throw error;
        const problem = `a saved search is called ${name}. Replace it, or type another name`;
        ask({ ...question(name), value: name, problem, action: "Replace" });
      }
    },
  });
  ask(question());
}

export function askToRename(collection: Collection): void {
  const { name, kind } = collection;
  ask({
    title: `Rename ${name}`,
    hint: kind === "search" ? collection.query : "Saved searches that name it are not changed.",
    value: name,
    action: "Rename",
    async save(to) {
      if (to === name) return;
      const response = await send("PATCH", "collections", undefined, { name, kind, to });
      const renamed = (await response.json()) as Collection;
      if (query().trim() === collection.query) goTo(undefined, renamed.query);
    },
  });
}

/** Undo brings back a collection but not a saved search, so that is asked about first. */
export function remove(collection: Collection): void {
  const { name, kind } = collection;
  const save = async (): Promise<void> => {
    await send("DELETE", "collections", undefined, { name, kind });
    if (query().trim() === collection.query) goTo(undefined, "");
    say(`Deleted ${name}.${kind === "collection" ? " Its clips stay, and Ctrl+Z undoes it." : ""}`);
  };
  if (kind === "collection") return attempt(save());
  const hint = `It finds ${collection.query}. No clip is changed.`;
  ask({ title: `Delete the search ${name}?`, hint, value: null, action: "Delete", save });
}
