"use client";

import { useRouter } from "next/navigation";
import { useEffect } from "react";

const EVERY_MS = 1500;

/** While it is shown, the page follows the sweep more closely than its usual refresh would. */
export function RefreshSoon() {
  const router = useRouter();
  useEffect(() => {
    async function refresh() {
      // A refresh that cannot reach the dashboard would leave the page for the browser's error.
      const health = await fetch("/healthz").catch(() => null);
      if (health?.ok) router.refresh();
    }
    const timer = setInterval(() => void refresh(), EVERY_MS);
    return () => clearInterval(timer);
  }, [router]);
  return null;
}
