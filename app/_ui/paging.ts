export interface Page<Item> {
  items: Item[];
  number: number;
  /** The positions of its first and last item, from 1. */
  first: number;
  last: number;
  total: number;
}

/** The page that a URL asks for, or the nearest that exists. */
export function pageOf<Item>(all: Item[], asked: string | undefined, size: number): Page<Item> {
  const pageCount = Math.max(1, Math.ceil(all.length / size));
  const number = Math.min(pageCount, Math.max(1, Math.trunc(Number(asked)) || 1));
  const skipped = (number - 1) * size;
  const items = all.slice(skipped, skipped + size);
  return { items, number, first: skipped + 1, last: skipped + items.length, total: all.length };
}
