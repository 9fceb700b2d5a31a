import { ChevronRight } from "lucide-react";
import { Link } from "./link.tsx";

export function Breadcrumbs({ trail }: { trail: { href: string; label: string }[] }) {
  return (
    <nav aria-label="Breadcrumbs" className="mb-2 flex flex-wrap items-center gap-1 text-muted">
      {trail.map(({ href, label }) => (
        <span key={href} className="flex min-h-6 min-w-0 items-center gap-1 wrap-anywhere">
          <Link href={href} className="hover:text-ink hover:underline">
            {label}
          </Link>
          <ChevronRight className="size-3.5" />
        </span>
      ))}
    </nav>
  );
}
