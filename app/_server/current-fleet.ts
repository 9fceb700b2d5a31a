import { cache } from "react";
import { requestTime } from "./request-time.ts";
import { readFleet } from "./store/fleet.ts";

/** Read once for a request, although the tab's title needs it as well as the page. */
export const currentFleet = cache(() => readFleet(requestTime()));
