"use client";

import { Field } from "./field.tsx";
import { useInBrowser } from "./use-in-browser.ts";

/** Sends `date`, and `utcOffset` in minutes, so that the day ends when the viewer's does. */
export function DateField({ label }: { label: string }) {
  const utcOffset = useInBrowser() ? -new Date().getTimezoneOffset() : 0;
  return (
    <>
      <input type="hidden" name="utcOffset" value={utcOffset} />
      <Field
        label={label}
        type="date"
        name="date"
        required
        className="flex items-center gap-2 *:first:mb-0 *:first:font-normal *:first:whitespace-nowrap"
      />
    </>
  );
}
