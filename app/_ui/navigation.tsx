"use client";

import { Search } from "lucide-react";
import Form from "next/form";
import { usePathname } from "next/navigation";
import { useEffect } from "react";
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

function focusOnSlash(event: KeyboardEvent): void {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping) return;
  const field = document.querySelector<HTMLInputElement>('[aria-keyshortcuts="/"]');
  if (!field) return;
  event.preventDefault();
  field.focus();
  field.select();
}

/** The search page has a field of its own, which the same key reaches. */
export function SearchBox() {
  useEffect(() => {
    document.addEventListener("keydown", focusOnSlash);
    return () => document.removeEventListener("keydown", focusOnSlash);
  }, []);
  if (usePathname() === "/search") return null;

  return (
    <Form
      action="/search"
      prefetch={false}
      role="search"
      aria-label="All agents"
      className="relative min-w-0"
    >
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <input
        name="q"
        aria-label="Search notes"
        aria-keyshortcuts="/"
        placeholder="Search"
        autoComplete="off"
        enterKeyHint="search"
        className="peer h-8 w-full rounded-lg border border-line-strong bg-surface pr-2 pl-8 placeholder:text-muted focus-visible:-outline-offset-1 lg:w-52"
      />
      <kbd
        aria-hidden
        className="pointer-events-none absolute top-1.5 right-2 rounded border px-1.5 text-xs text-muted peer-focus:hidden max-lg:hidden"
      >
        /
      </kbd>
    </Form>
  );
}
