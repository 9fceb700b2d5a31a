/** Settings of git that say how to reach a remote. Every other GIT_* variable could redirect it. */
const TRANSPORT_VARIABLE =
  /^GIT_(SSH|SSH_COMMAND|SSH_VARIANT|SSL_\w+|PROXY_\w+|HTTP_\w+|EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** These override the user's config, which a transfer reads for credentials, SSH and proxies. */
const FIXED_CONFIG = {
  "core.hooksPath": "/dev/null",
  "core.ignoreCase": "false",
  "core.precomposeUnicode": "false",
  "core.fsmonitor": "false",
  "core.logAllRefUpdates": "false",
  "credential.interactive": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "fetch.writeCommitGraph": "false",
  // A fetch of few objects is otherwise unpacked without progress, however large they are.
  "fetch.unpackLimit": "1",
  "push.pushOption": "",
  "push.gpgSign": "false",
  "push.negotiate": "false",
  "protocol.ext.allow": "never",
  "safe.bareRepository": "all",
};

export interface GitSettings {
  /** Passed in the environment, so a credential here is in no process list and no file. */
  config?: Record<string, string>;
  env?: Record<string, string>;
  /** Read the user's and the system's git config. Off by default. */
  userConfig?: boolean;
}

/**
 * A run may start inside a git hook, where GIT_DIR and its kin point at the user's code, and it may
 * start with no one there to answer a prompt.
 */
export function gitEnvironment({ config, env, userConfig }: GitSettings): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("GIT_") || TRANSPORT_VARIABLE.test(name),
  );
  const settings = Object.entries({ ...FIXED_CONFIG, ...config });
  const numbered = settings.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    ...(Object.fromEntries([...inherited, ...numbered]) as NodeJS.ProcessEnv),
    ...(userConfig ? {} : { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
    // Failures are told apart by git's English messages.
    LC_ALL: "C",
    LANGUAGE: "",
    ...env,
  };
}
