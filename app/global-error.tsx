"use client";

import type { ComponentProps } from "react";
import ErrorPage from "./error.tsx";
import "./globals.css";

/** Stands in for the layout when that fails too, as it does while the database is down. */
export default function GlobalError(props: ComponentProps<typeof ErrorPage>) {
  return (
    <html lang="en">
      <body>
        <title>Not working · memkeep</title>
        <main className="mx-auto max-w-3xl px-4 pt-16">
          <ErrorPage {...props} />
        </main>
      </body>
    </html>
  );
}
