import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import { LogOut } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { isSignedIn } from "./_features/access/index.ts";
import { currentFleet, summariseFleet } from "./_features/fleet/index.ts";
import { requestTime } from "./_server/request-time.ts";
import { ActionButton } from "./_ui/action-form.tsx";
import { AutoRefresh } from "./_ui/auto-refresh.tsx";
import { Link } from "./_ui/link.tsx";
import { Logo } from "./_ui/logo.tsx";
import { Navigation, SearchBox } from "./_ui/navigation.tsx";
import { STATE_LOOKS } from "./_ui/state-badge.tsx";
import { signOut } from "./sign-in/actions.ts";
import "./globals.css";

export const dynamic = "force-dynamic";

/** Trouble shows in the tab's title and icon, whichever page is open. */
export async function generateMetadata(): Promise<Metadata> {
  const agents = (await isSignedIn()) ? (await currentFleet()).agents : [];
  const { needingAttention, worst } = summariseFleet(agents);
  const isTroubled = worst !== null && needingAttention > 0;
  const count = isTroubled ? `(${needingAttention}) ` : "";
  return {
    title: { default: `${count}memkeep`, template: `${count}%s · memkeep` },
    icons: { icon: `/icons/${isTroubled ? STATE_LOOKS[worst].tone : "calm"}.svg` },
  };
}

export default async function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <body>
        {(await isSignedIn()) && <Header />}
        <main id="main" className="mx-auto max-w-6xl space-y-8 px-4 pt-6 pb-16 sm:pt-8">
          {children}
        </main>
      </body>
    </html>
  );
}

function Header() {
  return (
    <>
      <AutoRefresh renderedAt={requestTime()} />
      <header className="border-b bg-surface">
        <a
          href="#main"
          className="absolute -top-12 left-4 z-30 rounded-lg bg-ink px-3 py-2 text-page focus:top-2"
        >
          Skip to the content
        </a>
        <div className="mx-auto flex max-w-6xl flex-wrap items-center gap-x-4 px-4 sm:gap-x-8 max-sm:pt-2">
          <Link href="/" className="rounded-md">
            <Logo />
          </Link>
          <Navigation />
          <div className="-mr-3 flex min-w-0 flex-1 basis-44 items-center justify-end gap-2 *:last:shrink-0">
            <SearchBox />
            <ActionButton action={signOut} variant="quiet">
              <LogOut /> Sign out
            </ActionButton>
          </div>
        </div>
      </header>
    </>
  );
}
