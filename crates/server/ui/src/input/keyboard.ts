/** Every key goes to one place: the top dialog, else the field in hand, else the newest keymap. */

import { onCleanup } from "solid-js";
import { topModal } from "../state/modals";
import { inTurn, isBusy, isInputWaiting } from "../state/turns";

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

/** A menu or a slider that has the focus has no use for letters and digits. */
function fieldTakes(target: Element, key: string): boolean {
  const isCharacter = key.length === 1 && key !== " ";
  return target.matches(FIELDS) && !(isCharacter && target.matches("select, [type=range]"));
}

function dispatch(event: KeyboardEvent): void {
  const [target, modal] = [event.target as HTMLElement, topModal()];
  if (event.defaultPrevented || event.isComposing) return;
  if (modal || fieldTakes(target, event.key)) {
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

/** A browser does this only for real keys. */
function type(field: HTMLInputElement, event: KeyboardEvent): void {
  const { key, shiftKey } = event;
  const fields = [...document.querySelectorAll("input")];
  if (hasModifier(event)) return void (key === "a" && field.select());
  if (key === "Backspace") document.execCommand("delete");
  else if (key === "Tab") fields[fields.indexOf(field) + (shiftKey ? -1 : 1)]?.select();
  else if (key === "Enter" && shiftKey) document.execCommand("insertLineBreak");
  else if (key === "Enter") field.form?.requestSubmit();
  else if (key.length === 1) document.execCommand("insertText", false, key);
}

function replay(event: KeyboardEvent): void {
  const target = document.activeElement ?? document.body;
  const isLeft = target.dispatchEvent(new KeyboardEvent(event.type, event));
  if (isLeft && event.type === "keydown" && target.matches("input, textarea"))
    type(target as HTMLInputElement, event);
}

/** Typing concerns no clip, so it need not wait for the list. */
const isTyping = (): boolean => !!topModal() || !!document.activeElement?.matches(FIELDS);

/** Keys that come while an earlier one is being acted on go where they would have gone after it. */
function holdBack(event: KeyboardEvent): void {
  const mustWait = isInputWaiting() || (isBusy() && !isTyping());
  const isBrowsers = hasModifier(event) ? !actionFor(event) : /^F\d+$/.test(event.key);
  if (!mustWait || !event.isTrusted || event.altKey || isBrowsers) return;
  event.preventDefault();
  event.stopPropagation();
  // A key that is held down must not run on after it is let go.
  if (!event.repeat) inTurn(() => replay(event), isTyping);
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
