/** Writing queries. The server alone reads them, and says what a click on a facet makes of one. */

const TERMS = /(?:"[^"]*"?|[^\s"])+/g;

const FILTER = /^(-|[a-z]+:)/i;

export const termsOf = (query: string): string[] => query.match(TERMS) ?? [];

/** Those that could be said or seen, and are more than filters on clips. */
const soughtTerms = (query: string): string[] =>
  termsOf(query).filter((term) => /^(says|shows):./i.test(term) || !FILTER.test(term));

export const seeksMoments = (query: string): boolean => soughtTerms(query).length > 0;

/** Whether one is the other narrowed or reworded, and not a new search. */
export const shareWords = (a: string, b: string): boolean =>
  soughtTerms(a).some((term) => soughtTerms(b).includes(term));

/** Not in `says:`, which also chooses the clips, and does that by whole words. */
export const endsInsideWord = (query: string): boolean =>
  /[\p{L}\p{M}\p{N}]$/u.test(query) && !FILTER.test(query.match(TERMS)!.at(-1)!);

export const quote = (value: string): string => `"${value.replaceAll('"', '""')}"`;

export function withoutFilter(query: string, filter: string): string {
  return termsOf(query)
    .filter((term) => !term.toLowerCase().startsWith(`${filter}:`))
    .join(" ");
}
