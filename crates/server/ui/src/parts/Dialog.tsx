import X from "lucide-solid/icons/x";
import { type JSX, onMount } from "solid-js";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  class: string;
  onClose: () => void;
  children: JSX.Element;
}

export function Dialog(props: Props): JSX.Element {
  let dialog!: HTMLDialogElement;
  onMount(() => dialog.showModal());
  return (
    <dialog
      ref={dialog}
      class={props.class}
      aria-label={props.title}
      onClose={() => props.onClose()}
    >
      <h2>{props.title}</h2>
      {props.children}
      <IconButton icon={X} label="Close" keys="Esc" onClick={props.onClose} />
    </dialog>
  );
}
