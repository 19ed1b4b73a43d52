import { address, request } from "../api/client";
import { chooseFile } from "./files";

const names = new Map<number, string>();

/** A source's stored proxy settings give a LUT only by its number. */
export const lutName = (id: number): string => names.get(id) ?? "The one chosen earlier";

/** Asks for a `.cube` file and has the library keep it. Throws the reason if it is broken. */
export async function chooseLut(): Promise<number | null> {
  const file = await chooseFile(".cube");
  if (!file) return null;
  const { name } = file;
  const response = await request(address("luts", { name }), { method: "POST", body: file });
  const { lut } = (await response.json()) as { lut: number };
  names.set(lut, name);
  return lut;
}
