export { installLine, installScript } from "./install-script.ts";
export { readRunnerCopy } from "./runner-release.ts";
export {
  checkInMachine,
  countUncoveredFolders,
  enrollMachine,
  inviteMachine,
  readUncoveredFolders,
  renameMachine,
  revokeMachine,
  setFolderIgnored,
  setMachineAway,
  setMachineSleeps,
  type UncoveredFolder,
} from "./store.ts";
