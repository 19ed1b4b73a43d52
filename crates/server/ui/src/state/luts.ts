import { address, request } from "../api/client";
import { chooseFile } from "./files";

export interface KeptLut {
  id: number;
  name: string;
}

/** Asks for a `.cube` file and has the library keep it. Throws the reason if it is broken. */
export async function chooseLut(): Promise<KeptLut | null> {
  const file = await chooseFile(".cube");
  if (!file) return null;
  const { name } = file;
  const response = await request(address("luts", { name }), { method: "POST", body: file });
  return { id: ((await response.json()) as { lut: number }).lut, name };
}
