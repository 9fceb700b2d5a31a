import { SearchX } from "lucide-react";
import { ButtonLink } from "./_ui/button.tsx";
import { EmptyState } from "./_ui/empty-state.tsx";

export default function NotFoundPage() {
  return (
    <EmptyState as="h1" icon={SearchX} title="Nothing is here">
      <p>No page, agent or snapshot has this address.</p>
      <ButtonLink href="/">Go to the fleet</ButtonLink>
    </EmptyState>
  );
}
