/** What is in the clear in an encrypted backup's repo, and what its keys look like. */
import * as z from "zod/mini";
import { labelled } from "./names.ts";

/** Of the repo's manifest and of the agent's config. Releases that know only format 1 stand back. */
export const ENCRYPTED_FORMAT = 2;

/** An age public key, of the kind that every release of age takes. */
export const RECIPIENT = /^age1[02-9ac-hj-np-z]{58}$/;

/** Stands for every path in a report to a dashboard that may not read the agent. */
export const HIDDEN_PATH = "(name hidden)";

export const outerManifestSchema = z.object({
  format: z.literal(ENCRYPTED_FORMAT),
  encryption: z.literal("age"),
  agent: labelled,
  machine: labelled,
  /** Changes with the recipients, and names none: whoever knows a public key can write for it. */
  recipientsHash: z.string(),
  /** These two show a part that is missing, also to a reader with no key. */
  parts: z.int(),
  lastPart: z.string(),
});
export type OuterManifest = z.infer<typeof outerManifestSchema>;

export const README_PATH = "README.md";

export const README = `# An encrypted memkeep backup

Each \`.age\` file is a git bundle, encrypted with age. In the order of their names, they hold an
agent's notes with all their history. Do not edit this repo.

To restore with memkeep, and the recovery key in \`key.txt\`:

    memkeep restore NAME --remote URL --identity key.txt --take-over

Or with git and age alone, into the folder \`notes\`:

\`\`\`sh
git clone URL sealed; git init -b main notes; git -C notes config gc.auto 0
(set -e; for part in sealed/*.age; do age -d -i key.txt "$part" > part; git -C notes pull --ff-only ../part main; done)
\`\`\`

If this is a branch of a repo with several agents, give \`git clone\` its name with \`--branch\`, and end
memkeep's URL with \`#branch=\` and that name.

The last file must be the \`lastPart\` of \`.memkeep/manifest.json\`. The file \`part\` is not encrypted, so
delete it afterwards.
`;
