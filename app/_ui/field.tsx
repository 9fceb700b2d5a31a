import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** Leaves the label to screen readers. */
  hideLabel?: boolean;
}

const CONTROL =
  "block h-8 w-full rounded-lg border border-line-strong bg-surface px-2.5 text-ink placeholder:text-muted focus-visible:-outline-offset-1";

interface FrameProps extends Labelled {
  className: string | undefined;
  control: (props: { id: string; className: string; "aria-describedby"?: string }) => ReactNode;
}

function Frame({ label, hint, hideLabel, className, control }: FrameProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={clsx("min-w-0", className)}>
      <label htmlFor={id} className={hideLabel ? "sr-only" : "mb-1 block font-medium"}>
        {label}
      </label>
      {control({ id, className: CONTROL, "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="mt-1 text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field(props: Labelled & ComponentProps<"input">) {
  const { label, hint, hideLabel, className, ...input } = props;
  return (
    <Frame
      {...{ label, hint, hideLabel, className }}
      control={(control) => <input autoComplete="off" {...control} {...input} />}
    />
  );
}

export function SelectField(props: Labelled & ComponentProps<"select">) {
  const { label, hint, hideLabel, className, ...select } = props;
  return (
    <Frame
      {...{ label, hint, hideLabel, className }}
      control={(control) => <select {...control} {...select} />}
    />
  );
}

export function Checkbox({ label, ...input }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="flex min-h-6 w-fit items-center gap-2">
      <input type="checkbox" className="size-4 shrink-0 accent-ink" {...input} />
      {label}
    </label>
  );
}
