import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useId } from "react";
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

interface HeadingProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

type PageHeaderProps = HeadingProps & { breadcrumbs?: ReactNode };

export function PageHeader({ breadcrumbs, title, description, actions }: PageHeaderProps) {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 space-y-1 wrap-anywhere">
        {breadcrumbs}
        <h1 className="text-2xl font-semibold tracking-tight">{title}</h1>
        {description && <div className="text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-start gap-2">{actions}</div>}
    </div>
  );
}

type SectionProps = HeadingProps & { id?: string; children: ReactNode };

export function Section({ id, title, description, actions, children }: SectionProps) {
  const headingId = useId();
  return (
    <section id={id} aria-labelledby={headingId} className="min-w-0 scroll-mt-6 space-y-3">
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-2">
        <div className="min-w-0 space-y-0.5 wrap-anywhere">
          <h2 id={headingId} className="text-base font-semibold tracking-tight">
            {title}
          </h2>
          {description && <div className="max-w-3xl text-muted">{description}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-start gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

interface CardProps {
  /** No padding, and a hairline between children: for tables and `CardRow`s. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ flush, className, children }: CardProps) {
  return (
    <div
      className={clsx(
        "min-w-0 rounded-xl border bg-surface",
        flush ? "divide-y" : "space-y-4 p-4",
        className,
      )}
    >
      {children}
    </div>
  );
}

/** A section that is one card. */
export function CardSection({ flush, children, ...section }: SectionProps & { flush?: boolean }) {
  return (
    <Section {...section}>
      <Card flush={flush}>{children}</Card>
    </Section>
  );
}

export function CardRow({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-start gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 grow basis-64 space-y-1 wrap-anywhere">{children}</div>
      {actions && <div className="flex flex-wrap items-start gap-2">{actions}</div>}
    </div>
  );
}

/** Names and values, side by side. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-2">{children}</dl>;
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
