"use client";

import { usePathname } from "next/navigation";
import { Link } from "./link.tsx";

const PAGES = [
  { href: "/", label: "Fleet" },
  { href: "/morning", label: "Morning" },
  { href: "/sweep", label: "Sweep" },
  { href: "/machines", label: "Machines" },
  { href: "/settings", label: "Settings" },
];

export function Navigation() {
  const [, top] = usePathname().split("/");
  const current = top === "agents" ? "/" : `/${top}`;
  return (
    <nav
      aria-label="Main"
      className="order-last -mb-px flex w-full justify-between sm:order-none sm:w-auto sm:gap-6"
    >
      {PAGES.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          aria-current={href === current ? "page" : undefined}
          className="flex h-10 items-center border-b-2 border-transparent px-0.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink sm:h-14"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
