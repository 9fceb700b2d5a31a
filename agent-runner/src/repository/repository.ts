import { isAboutContent } from "../git/process.ts";
import type { Remote } from "../git/remote.ts";
import { asRawPath, type RawPath } from "../git/repo-path.ts";
import { BareRepo } from "../git/repo.ts";
import type { TreeEntry } from "../git/tree.ts";
import { LeftOut, listMissing } from "./partial.ts";

export interface StoredFile extends TreeEntry {
  path: RawPath;
  /** In bytes. Zero for a submodule. */
  size: number;
}

/** These commands read only commits, trees, and files that were fetched for them. Any other fetches all first. */
const NEEDS_NO_FILES =
  /^(cat-file|for-each-ref|hash-object|index-pack|log|ls-tree|merge-base|pack-objects|rev-list|rev-parse|update-ref)$/;

/**
 * A backup on this disk: the runner's cache, a fresh clone, or the dashboard's mirror. Anyone who
 * could push may have written it, so nothing in it is trusted.
 */
export class Repository extends BareRepo {
  /** Set where a first fetch may leave something out. Each way of reading fetches what it needs of that. */
  readonly leftOut: LeftOut | undefined;

  constructor(dir: string, findRemote?: () => Remote) {
    super(dir);
    this.leftOut = findRemote && new LeftOut(dir, findRemote);
  }

  /** Creates it, private to the user. Harmless where it exists. */
  static override async init(dir: string, findRemote?: () => Remote): Promise<Repository> {
    await BareRepo.init(dir);
    return new Repository(dir, findRemote);
  }

  get isPartial(): boolean {
    return this.leftOut?.sinceMs !== undefined;
  }

  /** Fetches all files of a history that the remote has lost, and returns those that are not to be had. */
  async findGone(commit: string): Promise<string[]> {
    await this.leftOut?.fetchAll();
    if ((await listMissing(this, commit)).length === 0) return [];
    // A host hands out what it has lost until it cleans up.
    await this.leftOut?.fetchById([commit]).catch(() => undefined);
    return listMissing(this, commit);
  }

  override async run(...[args, options]: Parameters<BareRepo["run"]>) {
    if (!NEEDS_NO_FILES.test(args[0] ?? "")) await this.leftOut?.fetchAll();
    return super.run(args, options);
  }

  override async *chunks(...[args, ...rest]: Parameters<BareRepo["chunks"]>) {
    if (!NEEDS_NO_FILES.test(args[0] ?? "")) await this.leftOut?.fetchAll();
    yield* super.chunks(args, ...rest);
  }

  override findDamage() {
    // A waiting pack that git cannot index is damage too.
    return super.findDamage().catch((error: unknown) => {
      if (isAboutContent(error)) return error.message;
      throw error;
    });
  }

  /** By its id, or as COMMIT:PATH. */
  private async fetchFile(name: string): Promise<void> {
    const id = this.isPartial && (await this.resolve(name));
    if (id) await this.leftOut?.fetchSome([id]);
  }

  override async readBlob(name: string) {
    await this.fetchFile(name);
    return super.readBlob(name);
  }

  override async findBlob(name: string) {
    await this.fetchFile(name);
    return super.findBlob(name);
  }

  override async readSizes(ids: string[]) {
    await this.leftOut?.fetchSome(ids);
    return super.readSizes(ids);
  }

  override async *readBlobs<Item extends { id: string }>(items: Item[]) {
    await this.leftOut?.fetchSome(items.map(({ id }) => id));
    yield* super.readBlobs(items);
  }

  /** Streamed, because a few small trees that name each other can list billions of files. */
  async *listFiles(commit: string): AsyncGenerator<StoredFile> {
    await this.leftOut?.fetchFilesOf("--no-walk", commit);
    const args = ["ls-tree", "-r", "-z", "-l", "--end-of-options", commit];
    for await (const field of this.fields(args)) {
      const tab = field.indexOf("\t");
      const [mode = "", , id = "", size] = field.slice(0, tab).split(/ +/);
      yield { path: asRawPath(field.slice(tab + 1)), mode, id, size: Number(size) || 0 };
    }
  }
}
