/** Every key goes to one place: the top dialog, else the field in hand, else the newest keymap. */

import { onCleanup } from "solid-js";
import { topModal } from "../state/modals";
import { inTurn, isBusy } from "../state/turns";

type Action = (event: KeyboardEvent) => unknown;
export type Keymap = Record<string, Action>;

const FIELDS = "input, select, textarea";

let keymaps: (() => Keymap)[] = [];

/** For as long as the component lasts, its keys come before those of older ones. */
export function bindKeys(keymap: () => Keymap): void {
  keymaps = [keymap, ...keymaps];
  onCleanup(() => (keymaps = keymaps.filter((it) => it !== keymap)));
}

const hasModifier = (event: KeyboardEvent): boolean => event.ctrlKey || event.metaKey;

function actionFor(event: KeyboardEvent): Action | undefined {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const name = hasModifier(event) ? `Mod+${key}` : key;
  return event.altKey ? undefined : keymaps.map((it) => it()[name]).find(Boolean);
}

function dispatch(event: KeyboardEvent): void {
  const [target, modal] = [event.target as HTMLElement, topModal()];
  if (event.defaultPrevented || event.isComposing) return;
  if (modal || target.matches(FIELDS)) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    return modal ? modal.close() : target.blur();
  }
  const isPress = event.key === "Enter" || event.key === " ";
  const action = actionFor(event);
  // Only Tab gives a button the focus, and it has it until another key is used.
  if (!action || (isPress && target.matches("button, a"))) return;
  event.preventDefault();
  target.blur();
  if (!(isPress && event.repeat)) action(event);
}

/** A browser types only for real keys, so the text of one that had to wait is put in by hand. */
function replay(event: KeyboardEvent): void {
  const target = document.activeElement ?? document.body;
  const isLeft = target.dispatchEvent(new KeyboardEvent(event.type, event));
  if (!isLeft || event.type !== "keydown" || hasModifier(event) || !target.matches(FIELDS)) return;
  if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key === "Enter" && event.shiftKey) document.execCommand("insertLineBreak");
  else if (event.key === "Enter") (target as HTMLInputElement).form?.requestSubmit();
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
}

/** Keys that come while an earlier one is being acted on go where they would have gone after it. */
function holdBack(event: KeyboardEvent): void {
  const isBrowsers = hasModifier(event) ? !actionFor(event) : /^(F\d+|Tab)$/.test(event.key);
  const isTaken = topModal() || (event.target as HTMLElement).matches(FIELDS);
  if (!isBusy() || !event.isTrusted || event.altKey || isBrowsers || isTaken) return;
  event.preventDefault();
  event.stopPropagation();
  // A key that is held down must not run on after it is let go.
  if (!event.repeat) inTurn(() => replay(event));
}

/** A browser has one history of typing for the page, and would undo the search from a dialog. */
function keepUndoInField(event: InputEvent): void {
  const isElsewhere = event.target !== document.activeElement;
  if (event.inputType.startsWith("history") && isElsewhere) event.preventDefault();
}

export function listenForKeys(): void {
  addEventListener("keydown", holdBack, { capture: true });
  addEventListener("keyup", holdBack, { capture: true });
  addEventListener("keydown", dispatch);
  addEventListener("beforeinput", keepUndoInField);
}
