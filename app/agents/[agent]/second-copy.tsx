import { Download } from "lucide-react";
import { splitRemote } from "memkeep/protocol/remote-url";
import { plural, printable, shellCommand, shortCommit } from "memkeep/protocol/text";
import {
  hasCopy,
  listSetAsideHistory,
  type SetAsideHistory,
} from "../../_features/checks/index.ts";
import { type FleetAgent, isRemoteGone } from "../../_features/fleet/index.ts";
import { ActionButton } from "../../_ui/action-form.tsx";
import { bundlePath } from "../../_ui/addresses.ts";
import { Remark } from "../../_ui/badge.tsx";
import { buttonClass } from "../../_ui/button.tsx";
import { InlineCommand } from "../../_ui/command.tsx";
import { Disclosure } from "../../_ui/disclosure.tsx";
import { Remedy } from "../../_ui/remedy.tsx";
import { Card, CardRow, Section } from "../../_ui/section.tsx";
import { Time } from "../../_ui/time.tsx";
import { orUnread } from "../gaps.tsx";
import { bundleName, takeOverCommands } from "../restore-offer.ts";
import { forgetMirrorAction, forgetSetAsideAction } from "./actions.ts";
import type { AgentProps } from "./find-agent.ts";

const line = (...words: string[]) => shellCommand(...words.map(printable));

export function DownloadCopy({ agent }: { agent: FleetAgent }) {
  return (
    <a href={bundlePath(agent)} className={buttonClass()}>
      <Download /> Download as a git bundle
    </a>
  );
}

/** Of an encrypted backup that the dashboard has opened. */
export function InTheClear({ agent: { evidence } }: { agent: FleetAgent }) {
  if (evidence.check?.encryption !== "opened" && evidence.run?.encryption !== "readable")
    return null;
  return (
    <Remark tone="amber">
      A download is not encrypted: anyone who has the file can read every note in it.
    </Remark>
  );
}

function GetFiles({ agent, bundle }: { agent: FleetAgent; bundle: string }) {
  return (
    <Remedy
      advice="To get its files, download it and run this on any machine, first as it is and then without `--dry-run`. Where the agent is not set up, it prints the command with its folders filled in."
      command={line("memkeep", "restore", agent.name, "--bundle", bundle, "--dry-run")}
    />
  );
}

function PutBack({ agent, bundle }: { agent: FleetAgent; bundle: string }) {
  const { name, machine, remote } = agent;
  if (!machine) {
    const clone = line("git", "clone", "--bare", bundle, "kept.git");
    const { repo } = splitRemote(remote ?? "URL");
    const push = line("git", "-C", "kept.git", "push", "--", repo, "main:kept");
    const advice =
      "To put it back, as the branch `kept` beside what the remote has now, download it and run:";
    return <Remedy advice={advice} command={`${clone} && ${push}`} />;
  }
  const [takeOver, putBack] = takeOverCommands(agent, bundle);
  const isReplaced = agent.evidence.check?.isReplaced === true;
  return (
    <>
      <Remedy
        advice={`To put it back, ${isReplaced ? "first give the agent a new repo, as above. Then " : ""}download it and run this. It asks first, and keeps today's files.`}
        command={line("memkeep", "put-back", name, "--bundle", bundle)}
        machine={machine.name}
      />
      <Disclosure summary="If all its machines are lost too" className="text-muted">
        <Remedy
          advice={`${isReplaced ? "Move that repo away, and create an empty, private one at its address. " : ""}Download this on a new machine that is connected, and bring the agent there. The command says which folders to name.`}
          command={takeOver}
        />
        <Remedy advice="Then put the history back." command={putBack} />
      </Disclosure>
    </>
  );
}

function SetAside({ agent, history, now }: AgentProps & { history: SetAsideHistory }) {
  const { commit, snapshots, at } = history;
  const download = (
    <a
      href={bundlePath(agent, commit)}
      aria-label={`Download the history up to ${shortCommit(commit)}`}
      className={buttonClass()}
    >
      <Download /> Download
    </a>
  );
  return (
    <CardRow actions={download}>
      <p className="font-medium">
        {plural(snapshots, "snapshot")} that the remote{" "}
        {history.fate === "returned" ? "says it has again" : "lacks"}, up to{" "}
        <code>{shortCommit(commit)}</code> of <Time at={at} now={now} />
      </p>
      {history.fate === "purged" && (
        <p>
          The remote says that a purge replaced them, and no machine has confirmed that. If you
          purged, forget them. If you did not, someone else can push to the repo.
        </p>
      )}
      {history.fate === "returned" ? (
        <p>
          The dashboard cannot open the backup to see for itself, so it keeps this copy until you
          forget it.
        </p>
      ) : (
        <PutBack agent={agent} bundle={bundleName(agent, commit)} />
      )}
      <Disclosure summary="If you only want its files" className="text-muted">
        <GetFiles agent={agent} bundle={bundleName(agent, commit)} />
      </Disclosure>
    </CardRow>
  );
}

function ForgetSetAside({ agent }: { agent: FleetAgent }) {
  const forget = (
    <ActionButton
      action={forgetSetAsideAction}
      values={{ id: agent.id }}

      confirm="Erase the history that is set aside, for good?"
    >
      Forget it
    </ActionButton>
  );
  return (
    <CardRow actions={forget}>
      <p className="text-muted">
        If it went on purpose, erase the dashboard&apos;s copy.{" "}
        {agent.machine && (
          <>
            The machine may have one too: <InlineCommand>memkeep forget</InlineCommand> there erases
            both.
          </>
        )}
      </p>
    </CardRow>
  );
}

function WholeCopy({ agent }: { agent: FleetAgent }) {
  const bundle = bundleName(agent);
  return (
    <CardRow actions={<DownloadCopy agent={agent} />}>
      <p className="font-medium">The whole backup, as it was last fetched</p>
      <GetFiles agent={agent} bundle={bundle} />
      {agent.machine && (
        <Disclosure summary="If the repo was deleted" className="text-muted">
          <p>Create it again, empty and private, at the same address.</p>
          <PutBack agent={agent} bundle={bundle} />
        </Disclosure>
      )}
      <Disclosure summary="If you want no copy of it" className="text-muted">
        <ActionButton
          action={forgetMirrorAction}
          values={{ id: agent.id }}

          confirm={`Erase all that the dashboard has of the files of ${agent.name}? It may be the only copy.`}
        >
          Forget all of it
        </ActionButton>
      </Disclosure>
    </CardRow>
  );
}

/** Shown where the dashboard has what the remote has not, or may not have. */
export async function SecondCopy({ agent, now }: AgentProps) {
  const setAside = (await orUnread(agent, listSetAsideHistory(agent.id))) ?? [];
  const mayBeOnlyCopy = isRemoteGone(agent) || agent.retiredAt !== null;
  const isOnlyCopy = mayBeOnlyCopy && (await orUnread(agent, hasCopy(agent.id)));
  if (setAside.length === 0 && !isOnlyCopy) return null;
  const description =
    setAside.length > 0 &&
    "What the remote lost is set aside here. It is not shown or searched, because it may have gone on purpose.";
  return (
    <Section id="copy" title="The dashboard's copy" description={description}>
      <InTheClear agent={agent} />
      <Card flush>
        {isOnlyCopy && <WholeCopy agent={agent} />}
        {setAside.map((one) => (
          <SetAside key={one.commit} agent={agent} history={one} now={now} />
        ))}
        {setAside.length > 0 && <ForgetSetAside agent={agent} />}
      </Card>
    </Section>
  );
}
