import { once } from "node:events";
import net, { type AddressInfo } from "node:net";

/** For a server that cannot be told to pick a port of its own. */
export async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
