import { SETUP_FLAG } from "memkeep/protocol/setup";
import { plural, printable } from "memkeep/protocol/text";
import { readUncoveredFolders, type UncoveredFolder } from "../_features/machines/index.ts";
import { ActionButton } from "../_ui/action-form.tsx";
import { Badge } from "../_ui/badge.tsx";
import { Command, InlineCommand } from "../_ui/command.tsx";
import { Disclosure } from "../_ui/disclosure.tsx";
import { addCommand, suggestName } from "../_ui/runner-commands.ts";
import { Card, CardRow, Section } from "../_ui/section.tsx";
import { heedFolderAction, ignoreFolderAction } from "./actions.ts";

const SHOWN = 10;

export async function UncoveredFolders(props: { agentNames: string[]; machineId?: string }) {
  const { agentNames, machineId } = props;
  const open = await readUncoveredFolders("open", SHOWN, machineId);
  const ignored = await readUncoveredFolders("ignored", SHOWN, machineId);
  const ignoredList = ignored.total > 0 && (
    <Disclosure summary={plural(ignored.total, "ignored folder")} className="text-muted">
      <FolderList {...ignored} />
    </Disclosure>
  );
  if (open.total === 0) return ignoredList;
  const hasSetup = open.folders.some(({ flags }) => flags === SETUP_FLAG);
  const taken = new Set(agentNames.map((name) => name.toLowerCase()));
  const commands = open.folders.map((folder) => {
    // One agent takes the whole set-up of its machine, whichever tool's row it is pasted from.
    const name = suggestName(folder, taken);
    if (folder.flags !== SETUP_FLAG) taken.add(name.toLowerCase());
    return addCommand(name, folder);
  });
  return (
    <Section
      id="uncovered"
      title={`${plural(open.total, hasSetup ? "folder" : "memory folder")} that no backup covers`}
      description={
        <>
          Run its command on its machine, which asks where to back it up. Or run{" "}
          <InlineCommand>memkeep add --all --create OWNER</InlineCommand> there, to cover them all.
        </>
      }
    >
      <FolderList {...open} commands={commands} />
      {ignoredList}
    </Section>
  );
}

interface FolderListProps {
  folders: UncoveredFolder[];
  total: number;
  commands?: string[];
}

function FolderList({ folders, total, commands }: FolderListProps) {
  return (
    <Card flush className="text-ink">
      {folders.map((folder, index) => (
        <FolderRow
          command={commands?.[index]}
          key={`${folder.machineId}/${folder.path}`}
          folder={folder}
        />
      ))}
      {total > folders.length && (
        <p className="px-4 py-3 text-muted">
          And {(total - folders.length).toLocaleString("en-US")} more, which move up as you deal
          with these.
        </p>
      )}
    </Card>
  );
}

function FolderRow({ folder, command }: { folder: UncoveredFolder; command?: string }) {
  const { machineId, machine, path, project, tool, flags, ignoredAt } = folder;
  const isIgnored = ignoredAt !== null;
  const verb = isIgnored ? "Stop ignoring" : "Ignore";
  const toggle = (
    <ActionButton
      action={isIgnored ? heedFolderAction : ignoreFolderAction}
      values={{ machineId, path: encodeURIComponent(path) }}
      aria-label={`${verb} ${printable(path)}`}
      variant="quiet"
    >
      {verb}
    </ActionButton>
  );
  return (
    <CardRow actions={toggle}>
      <p className="space-x-2 py-1.5">
        <span className="font-medium">
          {printable(isIgnored ? path : (project?.split("/").at(-1) ?? path))}
        </span>{" "}
        <span className="text-muted">{printable(`${tool}, on ${machine.name}`)}</span>
        {flags === SETUP_FLAG ? (
          <Badge tone="zinc">set-up: instructions, skills, settings</Badge>
        ) : (
          flags && <Badge tone="amber">{printable(flags.replaceAll(",", ", "))}</Badge>
        )}
      </p>
      {command && <Command>{command}</Command>}
    </CardRow>
  );
}
