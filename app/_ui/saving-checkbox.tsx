"use client";

import type { ComponentProps } from "react";
import { Checkbox } from "./field.tsx";

/** Sends its form as soon as it changes. */
export function SavingCheckbox(props: ComponentProps<typeof Checkbox>) {
  return <Checkbox {...props} onChange={(event) => event.currentTarget.form?.requestSubmit()} />;
}
