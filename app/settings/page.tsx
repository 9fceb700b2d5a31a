import { requireViewer } from "../_features/access/index.ts";
import { requestTime } from "../_server/request-time.ts";
import { PageHeader } from "../_ui/section.tsx";
import { ReviewSettings } from "../sweep/review-settings.tsx";
import { SweepSettings } from "../sweep/sweep-settings.tsx";
import { NotesTokenSection, PasswordSection, TokensSection } from "./access-sections.tsx";
import { AlertsSection } from "./alerts-section.tsx";
import { GitHubSection, KeySection, WatchSection } from "./remote-sections.tsx";

export const metadata = { title: "Settings" };

const SECTIONS = {
  github: "GitHub",
  alerts: "Alerts",
  heartbeat: "Heartbeat",
  sweep: "Sweep",
  review: "Review",
  key: "Encrypted backups",
  watch: "Watched repos",
  notes: "Search for agents",
  tokens: "Tokens",
  password: "Password",
};

export default async function SettingsPage() {
  await requireViewer();
  const now = requestTime();
  return (
    <div className="grid items-start gap-8 md:grid-cols-[12rem_minmax(0,1fr)]">
      <div className="space-y-4 md:sticky md:top-8">
        <PageHeader title="Settings" />
        <nav aria-label="Sections" className="-mx-2 flex flex-wrap md:flex-col">
          {Object.entries(SECTIONS).map(([id, label]) => (
            <a
              key={id}
              href={`#${id}`}
              className="rounded-lg px-2 py-1.5 text-muted hover:bg-subtle hover:text-ink"
            >
              {label}
            </a>
          ))}
        </nav>
      </div>
      <div className="min-w-0 space-y-10 md:pt-1.5">
        <GitHubSection now={now} />
        <AlertsSection />
        <SweepSettings />
        <ReviewSettings />
        <KeySection />
        <WatchSection />
        <NotesTokenSection now={now} />
        <TokensSection now={now} />
        <PasswordSection />
      </div>
    </div>
  );
}
