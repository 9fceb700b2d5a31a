/** Credentials that notes are likely to hold, and that secretlint's preset does not look for. */

export interface Match {
  kind: string;
  start: number;
  end: number;
}

const PLACEHOLDER =
  /^[$%<{[(]|[*…]|\.\.\.|x{4}|0{8}|example|your[-_]|placeholder|redacted|change[-_]?me|dummy/i;
const PLACEHOLDER_PASSWORD =
  /^((my|the|db|some)?[-_]?(pass(word|wd)?|pwd?|secret|token|key|pat)|x+|p|x-oauth-basic|[A-Z]+(_[A-Z]+)*)$/;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

const URL_PASSWORD = /:\/\/[^\s/:@'"`]{0,128}:([^\s/@'"`]{1,256})@[\w[]/;

/** Whether text is a URL that only shows where a password would go. */
export function isExampleUrl(text: string): boolean {
  const password = URL_PASSWORD.exec(text)?.[1];
  return password !== undefined && (isPlaceholder(password) || PLACEHOLDER_PASSWORD.test(password));
}

/** Random text keeps switching between letters and digits, or between cases; names and words do not. */
function looksRandom(value: string): boolean {
  const switches = value.match(/\d(?=[a-zA-Z])|[a-zA-Z](?=\d)|[a-z](?=[A-Z])/g)?.length ?? 0;
  const capitals = value.match(/[A-Z]/g)?.length ?? 0;
  // Without digits, only the share of capitals tells it from aLongNameInCamelCase.
  const isMixed = /\d/.test(value) || capitals >= value.length / 3;
  return isMixed && switches >= Math.max(3, value.length / 8);
}

/** Code, a path, a variable's name, or the way that passwords are stored. */
const NO_PASSWORD =
  /^[\w.]+[([]|^[/~.]|:\/\/|^[A-Z\d_]+$|^(argon|bcrypt|scrypt|pbkdf|sha|base|md5)/;

/** "The password is" goes on with a plain word far more often than with the password. */
function looksLikePassword(value: string): boolean {
  const hasDigitAndLetter = /\d/.test(value) && /[a-z]/i.test(value);
  return (hasDigitAndLetter || looksRandom(value)) && !NO_PASSWORD.test(value);
}

interface Pattern {
  kind: string;
  /** The credential is the first group, or else the whole match. Every repeat is bounded. */
  regex: RegExp;
  confirm?: (value: string) => boolean;
}

const ASSIGNED = String.raw`["'\x60*]{0,3}[ \t]{0,4}(?:[:=]|\bis\b)["'\x60* \t]{0,8}`;

const PATTERNS: Pattern[] = [
  {
    kind: "private key",
    regex: /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]{0,200}?([A-Za-z0-9+/]{40,80})/g,
  },
  { kind: "private key", regex: /\bAGE-SECRET-KEY-1[A-Z0-9]{58}/g },
  { kind: "GitHub token", regex: /\b(?:gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255})/g },
  { kind: "AWS access key", regex: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g },
  { kind: "Google key", regex: /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,400})/g },
  { kind: "Stripe key", regex: /\b[sr]k_live_[A-Za-z0-9]{20,250}/g },
  { kind: "webhook secret", regex: /\bwhsec_[A-Za-z0-9+/]{24,100}/g },
  { kind: "API key", regex: /\b(?:sk|xai|pplx|tvly)-[\w-]{32,250}/g, confirm: looksRandom },
  {
    kind: "access token",
    regex:
      /\b(?:pypi-AgE|tskey-|do[por]_v1_|sbp_|sntry[su]_|dp\.[ps]t\.|r8_|mk[a-z]?_)[\w-]{28,400}/g,
    confirm: looksRandom,
  },
  { kind: "signed token (JWT)", regex: /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/g },
  { kind: "Telegram bot token", regex: /(?<!\d)\d{8,10}:AA[\w-]{33}/g },
  {
    kind: "Discord webhook",
    regex: /discord(?:app)?\.com\/api\/webhooks\/\d{10,25}\/([\w-]{50,100})/g,
  },
  { kind: "storage key", regex: /\bAccountKey=([A-Za-z0-9+/]{86}==)/g },
  {
    kind: "password in a URL",
    regex: new RegExp(URL_PASSWORD, "g"),
    confirm: (password) => !PLACEHOLDER_PASSWORD.test(password),
  },
  {
    kind: "authorization header",
    regex: /\b(?:Bearer|Basic) ([\w.~+/=-]{20,500})/g,
    confirm: looksRandom,
  },
  {
    kind: "key or token",
    regex: new RegExp(
      String.raw`(?:(?:api|access|secret|private|signing)[ _-]?key|secret|token)${ASSIGNED}([\w+/=.-]{20,250})`,
      "gi",
    ),
    confirm: looksRandom,
  },
  {
    kind: "password",
    regex: new RegExp(String.raw`pass(?:word|wd|phrase)${ASSIGNED}([^\s"'\x60,;]{8,128})`, "gi"),
    confirm: looksLikePassword,
  },
];

export function matchPatterns(text: string): Match[] {
  return PATTERNS.flatMap(({ kind, regex, confirm }) =>
    [...text.matchAll(regex)].flatMap((match) => {
      const value = match[1] ?? match[0];
      if (isPlaceholder(value) || confirm?.(value) === false) return [];
      const start = match.index + match[0].lastIndexOf(value);
      return [{ kind, start, end: start + value.length }];
    }),
  );
}
