export { authorize, requireOwnMachine, unauthorized } from "./bearer.ts";
export { connectLines } from "./connect-lines.rules.ts";
export { isFromOwnPage, safeReturnPath } from "./origin.ts";
export { SET_BY_ENVIRONMENT, setPassword } from "./password.ts";
export type { ActionResult } from "./result.rules.ts";
export { checkPassword } from "./sign-in.ts";
export { issueToken, listTokens, revokeToken, type TokenKind } from "./tokens.store.ts";
export {
  isSignedIn,
  readCaller,
  requireViewer,
  signViewerIn,
  signViewerOut,
  viewerAction,
} from "./viewer.ts";
