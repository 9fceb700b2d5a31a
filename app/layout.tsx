import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requestTime } from "./_server/request-time.ts";
import { AutoRefresh } from "./_ui/auto-refresh.tsx";
import { Logo } from "./_ui/logo.tsx";
import { Navigation } from "./_ui/navigation.tsx";
import "./globals.css";

export const dynamic = "force-dynamic";

export const metadata: Metadata = { title: { default: "memkeep", template: "%s · memkeep" } };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <body>
        <AutoRefresh renderedAt={requestTime()} />
        <header className="border-b bg-surface">
          <div className="mx-auto flex max-w-6xl flex-wrap items-center gap-x-8 px-4">
            <Logo />
            <Navigation />
          </div>
        </header>
        <main className="mx-auto max-w-6xl space-y-8 px-4 pt-6 pb-16 sm:pt-8">{children}</main>
      </body>
    </html>
  );
}
