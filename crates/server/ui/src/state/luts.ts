import { address, request } from "../api/client";

export interface KeptLut {
  id: number;
  name: string;
}

/** Asks for a `.cube` file and has the library keep it. Throws the reason if it is broken. */
export async function chooseLut(): Promise<KeptLut | null> {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".cube" });
  const file = await new Promise<File | undefined>((answer) => {
    input.addEventListener("change", () => answer(input.files?.[0]));
    input.addEventListener("cancel", () => answer(undefined));
    input.click();
  });
  if (!file) return null;
  const { name } = file;
  const response = await request(address("luts", { name }), { method: "POST", body: file });
  return { id: ((await response.json()) as { lut: number }).lut, name };
}
