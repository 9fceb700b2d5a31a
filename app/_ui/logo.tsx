export function Logo() {
  return (
    <span className="flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      <svg viewBox="0 0 32 32" aria-hidden className="size-6">
        <rect width="32" height="32" rx="8" className="fill-ink" />
        <path d="M8 24V8h4v3h2V8h4v3h2V8h4v16h-5v-4a3 3 0 0 0-6 0v4z" className="fill-page" />
      </svg>
      memkeep
    </span>
  );
}
