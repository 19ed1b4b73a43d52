/** Choices that outlast a reload and a launch. The library keeps them. */

import { type Accessor, createMemo, createRoot, createSignal } from "solid-js";
import { get, send } from "../api/client";
import { latestOnly } from "./latest";

type Values = Record<string, unknown>;

const [values, setValues] = createSignal<Values>({});
let unsent: Values = {};

/** If it fails they still hold until the page closes, which is not worth a message. */
const store = latestOnly<void>(async () => {
  const changes = unsent;
  unsent = {};
  await send("PATCH", "preferences", changes);
});

export async function loadPreferences(): Promise<void> {
  setValues(await get<Values>("preferences"));
}

/** Some choices under one name. Those that were never made are the usual ones. */
export function createPreference<T extends object>(
  name: string,
  usual: T,
): [Accessor<T>, (changes: Partial<T>) => void] {
  const chosen = createRoot(() => createMemo(() => values()[name] as Partial<T> | undefined));
  const all = createRoot(() => createMemo(() => ({ ...usual, ...chosen() })));
  const change = (changes: Partial<T>): void => {
    unsent[name] = { ...chosen(), ...changes };
    setValues({ ...values(), [name]: unsent[name] });
    void store();
  };
  return [all, change];
}
