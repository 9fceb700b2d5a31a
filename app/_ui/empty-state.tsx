import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** h1 where it is the whole page. */
  as?: "h1" | "p";
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, as: Title = "p", children }: EmptyStateProps) {
  return (
    <div className="flex flex-col items-center gap-2 rounded-xl border border-dashed border-line-strong px-4 py-10 text-center">
      <Icon className="size-6 text-muted" />
      <Title className="text-base font-semibold">{title}</Title>
      {children && <div className="w-full max-w-xl space-y-3 text-muted">{children}</div>}
    </div>
  );
}
