import { useSyncExternalStore } from "react";

const subscribe = () => () => {};

/** False on the server and while hydrating, where the viewer's time zone is not known. */
export function useInBrowser(): boolean {
  return useSyncExternalStore(
    subscribe,
    () => true,
    () => false,
  );
}
