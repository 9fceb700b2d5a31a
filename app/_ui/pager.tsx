import { ArrowLeft, ArrowRight } from "lucide-react";
import { ButtonLink } from "./button.tsx";
import { type Query, withQuery } from "./query.ts";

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

interface PagerProps {
  label: string;
  page: Page<unknown>;
  hrefOf: (pageNumber: number) => string;
}

export function Pager({ label, page, hrefOf }: PagerProps) {
  const { number, first, last, total } = page;
  if (first <= 1 && last === total) return null;
  const [from, to, of] = [first, last, total].map((count) => count.toLocaleString("en-US"));
  return (
    <nav aria-label={label} className="flex items-center gap-2">
      <p className="grow text-muted">{`${from}–${to} of ${of}`}</p>
      {first > 1 && (
        <ButtonLink href={hrefOf(number - 1)} rel="prev">
          <ArrowLeft /> Previous
        </ButtonLink>
      )}
      {last < total && (
        <ButtonLink href={hrefOf(number + 1)} rel="next">
          Next <ArrowRight />
        </ButtonLink>
      )}
    </nav>
  );
}

/** One of a page's several lists: the items that the address asks for, and the pager to the others. `list` names both the parameter and the section. */
export function pagedList<Item>(
  list: string,
  all: Item[],
  size: number,
  path: string,
  query: Query,
) {
  const page = pageOf(all, query[list], size);
  const hrefOf = (number: number) =>
    `${withQuery(path, { ...query, [list]: String(number) })}#${list}`;
  const pager = <Pager label={`Pages of ${list}`} page={page} hrefOf={hrefOf} />;
  return [page.items, pager] as const;
}
