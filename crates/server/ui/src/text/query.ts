/** Writing queries. The server alone reads them, and says what a click on a facet makes of one. */

const TERMS = /(?:"[^"]*"?|[^\s"])+/g;

export const quote = (value: string): string => `"${value.replaceAll('"', '""')}"`;

export function withoutFilter(query: string, filter: string): string {
  const terms = query.match(TERMS) ?? [];
  return terms.filter((term) => !term.toLowerCase().startsWith(`${filter}:`)).join(" ");
}
