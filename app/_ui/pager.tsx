import { ArrowLeft, ArrowRight } from "lucide-react";
import { ButtonLink } from "./button.tsx";
import type { Page } from "./paging.ts";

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
