/** Putting spoken words together, also in scripts that have no spaces. */

const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3000-\u30FF\uFF00-\uFFEF]/u;

export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

export function spaceBetween(first: string, second: string): string {
  if (!first || !second) return "";
  return isUnspaced(first.slice(-1)) && isUnspaced(second[0]!) ? "" : " ";
}

export const textOf = (words: { word: string }[]): string =>
  words.map(({ word }, at) => word + spaceBetween(word, words[at + 1]?.word ?? "")).join("");

/** The end of a text, from the start of a word if it has any. */
export function lastWords(text: string, mostLetters: number): string {
  const letters = Array.from(text);
  if (letters.length <= mostLetters) return text;
  const end = letters.slice(-mostLetters - 1).join("");
  return `…${end.slice(end.indexOf(" ") + 1)}`;
}
