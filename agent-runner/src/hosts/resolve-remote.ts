import { readSshSettings } from "../git/ssh.ts";
import { formatRemote, parseRemote, withoutCredentials } from "../protocol/remote-url.ts";

const hostNames = new Map<string, string>();

/** The remote as others would name it: without credentials, and with an SSH alias resolved. */
export function resolveRemote(url: string): string {
  const address = parseRemote(url);
  if (address?.protocol !== "ssh" || address.host === "github.com") return withoutCredentials(url);
  const host = hostNames.get(address.host) ?? readSshSettings(address).hostname ?? address.host;
  hostNames.set(address.host, host);
  return formatRemote({ ...address, host });
}

/** A project's origin as `code_repo` has it. One on this disk is of no use to another machine. */
export function asCodeRepo(origin = ""): string | undefined {
  return (parseRemote(origin)?.protocol ?? "file") === "file" ? undefined : resolveRemote(origin);
}
