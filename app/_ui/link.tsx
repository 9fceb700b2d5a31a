import NextLink from "next/link";
import type { ComponentProps } from "react";

/** Never prefetches: every page is live, and a table of links would ask for each of them. */
export function Link(props: ComponentProps<typeof NextLink>) {
  return <NextLink prefetch={false} {...props} />;
}
