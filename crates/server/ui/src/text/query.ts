/** Editing the query's text for a click on a facet, so that the search box stays the one truth. */

const TERMS = /(?:"[^"]*"?|[^\s"])+/g;
const VALUES = /(?:"[^"]*"?|[^,"])+/g;

export const quote = (value: string): string => `"${value.replaceAll('"', '""')}"`;

const isFor = (filter: string) => (term: string) => term.toLowerCase().startsWith(`${filter}:`);
const isSame = (a: string) => (b: string) => a.toLowerCase() === b.toLowerCase();

function valuesOf(query: string, filter: string): string[] {
  const term = query.match(TERMS)?.find(isFor(filter));
  return term?.slice(filter.length + 1).match(VALUES) ?? [];
}

export function hasValue(query: string, filter: string, value: string): boolean {
  return valuesOf(query, filter).some(isSame(value));
}

export function withoutFilter(query: string, filter: string): string {
  return (query.match(TERMS) ?? []).filter((term) => !isFor(filter)(term)).join(" ");
}

export function toggleValue(query: string, filter: string, value: string): string {
  const others = valuesOf(query, filter).filter((it) => !isSame(value)(it));
  const values = hasValue(query, filter, value) ? others : [...others, value];
  const terms: string[] = query.match(TERMS) ?? [];
  const at = terms.findIndex(isFor(filter));
  terms.splice(
    at < 0 ? terms.length : at,
    1,
    ...(values.length ? [`${filter}:${values.join()}`] : []),
  );
  return terms.join(" ");
}
