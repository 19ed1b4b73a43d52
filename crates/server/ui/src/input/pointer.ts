/** What holds for every click, so that no control has to see to it. */

/** A control that kept the focus would take the next Space or Enter, and act again. */
function keepFocusOff(event: MouseEvent): void {
  const control = (event.target as Element).closest("button, [role=separator]");
  if (!control) return;
  event.preventDefault();
  // In a dialog the focus stays in its form. Elsewhere, keys are for the clips again.
  if (!control.closest("dialog")) (document.activeElement as HTMLElement | null)?.blur();
}

let firstClicked: Element | null = null;

/**
 * The first click often changes what is under the pointer, and the second would act on that. So it
 * counts only where both fall on one element that says that it repeats.
 */
function dropSecondClick(event: MouseEvent): void {
  const repeatable = (event.target as Element).closest("[data-repeats]");
  if (event.detail <= 1) firstClicked = repeatable;
  else if (!repeatable || repeatable !== firstClicked) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** A browser would leave the app to show a file that is dropped on it. */
function refuseFiles(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = "none";
}

export function listenForPointer(): void {
  addEventListener("mousedown", keepFocusOff, { capture: true });
  addEventListener("click", dropSecondClick, { capture: true });
  addEventListener("dblclick", dropSecondClick, { capture: true });
  addEventListener("dragover", refuseFiles);
  addEventListener("drop", refuseFiles);
}
