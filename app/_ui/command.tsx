import { CopyButton } from "./copy-button.tsx";

/** Text to paste. It wraps rather than scrolls, so that all of what is copied can be seen. */
export function Command({ children }: { children: string }) {
  return (
    <div className="flex min-w-0 items-start rounded-lg border bg-page text-left text-ink">
      <code className="min-w-0 grow py-1.5 pr-2 pl-3 text-[13px] leading-5 whitespace-pre-wrap wrap-anywhere">
        {/* A line that broke after the dashes of a flag would read as another command. */}
        {children.split(/(?<= )(--[a-z-]+=?)/).map((part, index) =>
          index % 2 === 1 ? (
            <span key={index} className="whitespace-nowrap">
              {part}
            </span>
          ) : (
            part
          ),
        )}
      </code>
      <CopyButton text={children} />
    </div>
  );
}
