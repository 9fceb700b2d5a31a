import clsx from "clsx";
import { type ComponentProps, type ElementType, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** Leaves the label to screen readers. */
  hideLabel?: boolean;
}

const CONTROL =
  "block h-8 w-full rounded-lg border border-line-strong bg-surface px-2.5 text-ink placeholder:text-muted focus-visible:-outline-offset-1";

/** Puts a label and a hint around a control, which gets the other props. */
function Frame(all: Labelled & { as: ElementType; className?: string }) {
  const { as: Control, label, hint, hideLabel, className, ...props } = all;
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={clsx("min-w-0", className)}>
      <label htmlFor={id} className={hideLabel ? "sr-only" : "mb-1 block font-medium"}>
        {label}
      </label>
      <Control id={id} className={CONTROL} aria-describedby={hintId} {...props} />
      {hint && (
        <p id={hintId} className="mt-1 text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field(props: Labelled & ComponentProps<"input">) {
  return <Frame as="input" autoComplete="off" {...props} />;
}

export function SelectField(props: Labelled & ComponentProps<"select">) {
  return <Frame as="select" {...props} />;
}

export function Checkbox({ label, ...input }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="flex min-h-6 w-fit items-center gap-2">
      <input type="checkbox" className="size-4 shrink-0 accent-ink" {...input} />
      {label}
    </label>
  );
}
