import { createSignal } from "solid-js";
import { send } from "../api/client";
import { about } from "./library";
import { attempt } from "./toasts";

export interface FolderQuestion {
  title: string;
  action: string;
  answer: (path: string | null) => void;
}

export const [folderQuestion, setFolderQuestion] = createSignal<FolderQuestion>();

/** Asks with the system's picker in the desktop window, and with our own in a browser. */
export async function chooseFolder(title: string, action: string): Promise<string | null> {
  if (about()?.desktop) return (await send("POST", "pick-folder")).json() as Promise<string | null>;
  const path = await new Promise<string | null>((answer) =>
    setFolderQuestion({ title, action, answer }),
  );
  setFolderQuestion(undefined);
  return path;
}

/** With no paths, every source. */
export function scan(paths: string[]): void {
  attempt(send("POST", "scans", { paths }));
}

export function addFolder(): void {
  attempt(chooseFolder("Add a folder", "Add").then((path) => path && scan([path])));
}
