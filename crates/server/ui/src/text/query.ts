/** Writing queries. The server alone reads them, and says what a click on a facet makes of one. */

const TERMS = /(?:"[^"]*"?|[^\s"])+/g;

/** Whether it has words that could be said or seen, and is more than filters on clips. */
export const seeksMoments = (query: string): boolean =>
  (query.match(TERMS) ?? []).some((term) => /^((says|shows):.|(?!-|[a-z]+:))/i.test(term));

export const quote = (value: string): string => `"${value.replaceAll('"', '""')}"`;

export function withoutFilter(query: string, filter: string): string {
  const terms = query.match(TERMS) ?? [];
  return terms.filter((term) => !term.toLowerCase().startsWith(`${filter}:`)).join(" ");
}
