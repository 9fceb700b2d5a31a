// `npm start`: from a fresh clone to a running dashboard. Arguments go to the bin.
import { ensureBuilt } from "./build/ensure.js";

await ensureBuilt();
await import(new URL("../dist/memkeep-dashboard.js", import.meta.url).href);
