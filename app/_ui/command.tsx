import { CopyButton } from "./copy-button.tsx";

/** Text to paste. It wraps rather than scrolls, so that all of what is copied can be seen. */
export function Command({ children }: { children: string }) {
  return (
    <div className="flex items-start rounded-lg border bg-page text-left text-ink">
      <code className="min-w-0 grow py-1.5 pl-3 text-[13px] leading-5 whitespace-pre-wrap wrap-anywhere">
        {children}
      </code>
      <CopyButton text={children} />
    </div>
  );
}
