/** Files that go to and from the user's own disk, through the browser. */

export function chooseFile(accept: string): Promise<File | undefined> {
  const input = Object.assign(document.createElement("input"), { type: "file", accept });
  return new Promise((answer) => {
    input.addEventListener("change", () => answer(input.files?.[0]));
    input.addEventListener("cancel", () => answer(undefined));
    input.click();
  });
}

export function download(content: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
