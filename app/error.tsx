"use client";

import { CircleX } from "lucide-react";
import { Button } from "./_ui/button.tsx";
import { EmptyState } from "./_ui/empty-state.tsx";

export default function ErrorPage({ error }: { error: Error & { digest?: string } }) {
  return (
    <EmptyState as="h1" icon={CircleX} title="This page could not be shown">
      <p>
        Backups do not depend on the dashboard, and go on. If the dashboard is running, its log has
        the cause
        {error.digest && (
          <>
            , under <code>{error.digest}</code>
          </>
        )}
        .
      </p>
      <Button onClick={() => window.location.reload()}>Try again</Button>
    </EmptyState>
  );
}
