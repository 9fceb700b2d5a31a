/**
 * Most of a first fetch is git hashing each version of a long log. So the runner leaves out the large files
 * of earlier snapshots until they are read. It has every commit and tree, so that no question about
 * ancestry, signatures or times depends on what was left out.
 *
 * What a plain backup leaves out is still on the remote. What an encrypted one leaves out is on this disk, as
 * packs that are decrypted and that git has not indexed yet, so it needs neither the remote nor a key again.
 */
import fs from "node:fs";
import path from "node:path";
import { fetchHead, fetchObjects, type Remote } from "../git/remote.ts";
import { BareRepo } from "../git/repo.ts";

export const LARGE_FILE_BYTES = 32 * 1024;

/** Past these, fetching everything is the quicker way. */
const MOST_BY_ID = 200;
const MOST_ROUNDS = 5;

export const INDEX_PACK = ["index-pack", "-v", "--stdin", "--fix-thin"];

const isThere = (file: string) => fs.existsSync(/* turbopackIgnore: true */ file);
const namesIn = (dir: string) =>
  isThere(dir) ? fs.readdirSync(/* turbopackIgnore: true */ dir).sort() : [];

/** What a repo has left out, and the remote that has it. */
export class LeftOut {
  findRemote: () => Remote;
  /** A BareRepo, because a Repository would fetch what it reads. */
  private readonly repo: BareRepo;
  private readonly packDir: string;
  private rounds = 0;

  constructor(dir: string, findRemote: () => Remote) {
    this.repo = new BareRepo(dir);
    this.packDir = `${dir}/objects/pack`;
    this.findRemote = findRemote;
  }

  /** Git puts a .promisor file beside each pack that was fetched with a filter. */
  private list(suffix: ".promisor" | ".waiting"): string[] {
    const names = namesIn(this.packDir).filter((name) => name.endsWith(suffix));
    return names.map((name) => `${this.packDir}/${name}`);
  }

  private markFetched(): void {
    for (const mark of this.list(".promisor")) fs.rmSync(mark, { force: true });
  }

  /** When it was left out. Undefined once nothing is. */
  get sinceMs(): number | undefined {
    const mark = this.list(".promisor")[0] ?? this.list(".waiting")[0];
    return mark
      ? fs.statSync(/* turbopackIgnore: true */ mark, { throwIfNoEntry: false })?.mtimeMs
      : undefined;
  }

  get hasWaitingPacks(): boolean {
    return this.list(".waiting").length > 0;
  }

  /** Keeps a pack without indexing it. Its name must sort after those of the packs that it builds on. */
  keepWaiting(name: string, pack: Buffer): void {
    const file = `${this.packDir}/${name}.waiting`;
    fs.writeFileSync(`${file}.tmp`, pack, { mode: 0o600, flush: true });
    fs.renameSync(`${file}.tmp`, file);
  }

  /** After the first fetch. A run needs the tip's files, also while it is offline. */
  async fetchNewest(tip: string): Promise<void> {
    if (this.sinceMs === undefined) return;
    // Where the newest snapshots already lack many files, there is no need to walk through all the others.
    let missing = await listMissing(this.repo, `--max-count=${2 * MOST_BY_ID}`, tip);
    if (missing.length <= MOST_BY_ID) missing = await listMissing(this.repo, "--all");
    const isFew = missing.length <= MOST_BY_ID;
    await this.fetchSome(isFew ? missing : await listMissing(this.repo, "--no-walk", tip));
    if (isFew) this.markFetched();
  }

  /** Fetches the files of these revisions that the repo lacks. */
  async fetchFilesOf(...revisions: string[]): Promise<void> {
    if (this.sinceMs !== undefined)
      await this.fetchSome(await listMissing(this.repo, ...revisions));
  }

  /** Fetches those of these objects that the repo lacks. */
  async fetchSome(ids: string[]): Promise<void> {
    if (this.sinceMs === undefined) return;
    const sizes = await this.repo.readSizes(ids);
    const missing = ids.filter((_, index) => Number.isNaN(sizes[index]));
    if (missing.length === 0) return;
    // Recent versions are the ones that are read most. After a put-back, a pack may need the earlier ones.
    const newest = this.list(".waiting").at(-1);
    if (newest) {
      await this.indexWaiting(newest).catch(() => this.fetchAll());
      return this.fetchSome(missing);
    }
    if (missing.length > MOST_BY_ID || (this.rounds += 1) > MOST_ROUNDS) return this.fetchAll();
    // Not every host hands out an object by its id.
    await this.fetchById(missing).catch(() => this.fetchAll());
  }

  async fetchAll(): Promise<void> {
    for (const file of this.list(".waiting")) await this.indexWaiting(file);
    const [mark] = this.list(".promisor");
    if (!mark) return;
    await this.addPacks(mark, (into) => fetchHead(into, this.findRemote()));
    this.markFetched();
  }

  fetchById(ids: string[]): Promise<void> {
    const [mark] = this.list(".promisor");
    return this.addPacks(mark, (into) => fetchObjects(into, this.findRemote(), ids));
  }

  private async indexWaiting(file: string): Promise<void> {
    await this.addPacks(file, async ({ dir }) => {
      // Another process may have indexed it meanwhile.
      if (!isThere(file)) return;
      const input = fs.readFileSync(/* turbopackIgnore: true */ file);
      const pack = `${dir}/objects/pack/pack-${path.basename(dir, ".tmp")}.pack`;
      await this.repo.output([...INDEX_PACK, pack], { input });
    });
    fs.rmSync(file, { force: true });
  }

  /**
   * The packs are written to an empty repo, because a remote sends nothing that belongs to a commit which git
   * says it has. They are dropped if `mark` has gone meanwhile: a reader holds no lock, and must not bring back
   * what a purge has erased.
   */
  private async addPacks(mark: string | undefined, write: (into: BareRepo) => Promise<unknown>) {
    const dir = `${this.repo.dir}/${crypto.randomUUID()}.tmp`;
    try {
      await write(await BareRepo.init(dir));
      if (mark && !isThere(mark)) return;
      // Git takes up a pack once its index is there, so the index moves last.
      for (const name of fs
        .readdirSync(/* turbopackIgnore: true */ `${dir}/objects/pack`)
        .sort()
        .reverse())
        fs.renameSync(`${dir}/objects/pack/${name}`, `${this.packDir}/${name}`);
    } finally {
      fs.rmSync(dir, { recursive: true, force: true });
    }
  }
}

/** The files of these revisions that the repo lacks. */
export async function listMissing(repo: BareRepo, ...revisions: string[]): Promise<string[]> {
  const args = ["rev-list", "--objects", "--quiet", "--missing=print", ...revisions];
  return (await repo.text(args)).match(/(?<=^\?)\w+/gm) ?? [];
}
