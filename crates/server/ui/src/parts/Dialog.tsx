import X from "lucide-solid/icons/x";
import { type JSX, Show } from "solid-js";
import { createModal, topModal } from "../state/modals";
import { IconButton } from "./IconButton";
import { Toasts } from "./Toasts";

interface Props {
  title: string;
  class: string;
  onClose: () => void;
  children: JSX.Element;
}

export function Dialog(props: Props): JSX.Element {
  let dialog!: HTMLDialogElement;
  createModal(
    () => dialog,
    () => props.onClose(),
  );
  return (
    <dialog ref={dialog} class={props.class} aria-label={props.title}>
      {/* Where nothing asks for the focus it rests here, and not on a button that Space would press. */}
      <h2 tabindex="-1">{props.title}</h2>
      {props.children}
      <IconButton icon={X} label="Close" keys="Esc" onClick={props.onClose} />
      <Show when={topModal()?.element() === dialog}>
        <Toasts />
      </Show>
    </dialog>
  );
}
