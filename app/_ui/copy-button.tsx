"use client";

import { Check, Copy, X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "./button.tsx";

const LOOKS = {
  ready: { Icon: Copy, announcement: "" },
  copied: { Icon: Check, announcement: "Copied" },
  refused: { Icon: X, announcement: "The browser would not copy. Select the text instead." },
};

async function copy(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  // Plain HTTP on a home network has no clipboard API.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!isCopied) throw new Error("The browser refused to copy.");
}

/** With a label it is a full button; without, an icon. */
export function CopyButton({ text, label }: { text: string; label?: string }) {
  const [outcome, setOutcome] = useState<keyof typeof LOOKS>("ready");
  const { Icon, announcement } = LOOKS[outcome];

  useEffect(() => {
    if (outcome === "ready") return;
    const timer = setTimeout(() => setOutcome("ready"), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);

  function onClick() {
    copy(text).then(
      () => setOutcome("copied"),
      () => setOutcome("refused"),
    );
  }

  return (
    <span className="relative inline-flex">
      <Button
        variant={label ? "secondary" : "quiet"}
        aria-label={label ? undefined : "Copy"}
        className={label ? undefined : "w-8 px-0!"}
        onClick={onClick}
      >
        <Icon />
        {label}
      </Button>
      <span aria-live="polite" className="sr-only">
        {announcement}
      </span>
    </span>
  );
}
