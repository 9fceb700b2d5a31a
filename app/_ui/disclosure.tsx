import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface DisclosureProps {
  summary: ReactNode;
  open?: boolean;
  className?: string;
  children: ReactNode;
}

export function Disclosure({ summary, open, className, children }: DisclosureProps) {
  return (
    <details open={open} className={className}>
      <summary className="flex min-h-6 w-fit list-none items-center gap-1 rounded-sm font-medium [&::-webkit-details-marker]:hidden">
        <ChevronRight className="text-muted [[open]>summary>&]:rotate-90" />
        {summary}
      </summary>
      <div className="mt-3 space-y-3">{children}</div>
    </details>
  );
}
