/** The dialogs and menus that are open. While there is one, no key reaches what lies behind. */

import { createSignal, onCleanup, onMount } from "solid-js";

interface Modal {
  element: () => HTMLDialogElement;
  close: () => void;
}

const [modals, setModals] = createSignal<Modal[]>([]);

export const topModal = (): Modal | undefined => modals().at(-1);

/** Shows an element for as long as its component lasts. `close` must end that. */
export function createModal(element: () => HTMLDialogElement, close: () => void): void {
  const [modal, leaving] = [{ element, close }, new AbortController()];
  onMount(() => {
    element().showModal();
    element().addEventListener("close", close, leaving);
    setModals([...modals(), modal]);
  });
  onCleanup(() => {
    leaving.abort();
    // Only this gives the focus back to the dialog below.
    element().close();
    setModals(modals().filter((it) => it !== modal));
  });
}
