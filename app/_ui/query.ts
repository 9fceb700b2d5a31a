export type SearchParams = Promise<Record<string, string | string[] | undefined>>;
export type Query = Record<string, string | undefined>;

/** A page's query, with the first value of a name that is repeated. */
export async function queryOf(searchParams: SearchParams): Promise<Query> {
  const entries = Object.entries(await searchParams);
  return Object.fromEntries(entries.map(([name, value]) => [name, [value].flat()[0]]));
}

/** Leaves out what is empty, so that addresses stay short. */
export function withQuery(path: string, query: Query): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) params.set(name, value);
  return params.size > 0 ? `${path}?${params.toString()}` : path;
}
