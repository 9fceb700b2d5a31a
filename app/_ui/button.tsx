import clsx from "clsx";
import { printable } from "memkeep/protocol/text";
import type { ComponentProps, ElementType } from "react";
import { Link } from "./link.tsx";

const VARIANTS = {
  primary: "border-ink bg-ink text-page hover:opacity-85",
  secondary: "border-line-strong bg-surface text-ink hover:bg-subtle",
  quiet: "border-transparent text-muted hover:bg-subtle hover:text-ink",
  danger: "border-line-strong bg-surface text-(--red) hover:bg-subtle",
};

type Variant = keyof typeof VARIANTS;
type Styled<Element extends ElementType> = ComponentProps<Element> & { variant?: Variant };

export function buttonClass(variant: Variant = "secondary", extra?: string): string {
  return clsx("button", VARIANTS[variant], extra);
}

export function Button({ variant, className, ...props }: Styled<"button">) {
  // A label may quote a name or a path.
  const label = props["aria-label"] && printable(props["aria-label"]);
  const look = buttonClass(variant, className);
  return <button type="button" className={look} {...props} aria-label={label} />;
}

export function ButtonLink({ variant, className, ...props }: Styled<typeof Link>) {
  return <Link className={buttonClass(variant, className)} {...props} />;
}
