import { send } from "../api/client";
import { ask } from "../log/questions";

/** Those that were at or under any of the paths. */
export function askToDismissLost(what: string, paths: string[]): void {
  ask({
    title: `Dismiss ${what}?`,
    hint: "What is lost is no longer reported. Nothing is brought back, and no file is touched.",
    value: null,
    action: "Dismiss",
    save: () => Promise.all(paths.map((path) => send("POST", "lost-copies/dismiss", { path }))),
  });
}
