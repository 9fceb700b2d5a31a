import { setImmediate as nextTurn } from "node:timers/promises";

const LARGEST_GROUP = 100;

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Turns a function that commits many items into one that takes a single item. Whatever arrives
 * during one commit goes into the next, so a lone item never waits for company.
 */
export function groupCommits<Item, Result>(commit: (items: Item[]) => Promise<Result[]>) {
  const queue: Waiting<Item, Result>[] = [];
  let isDraining = false;

  async function settle(group: Waiting<Item, Result>[], isRetry: boolean): Promise<void> {
    try {
      const results = await commit(group.map(({ item }) => item));
      results.forEach((result, index) => group[index]?.resolve(result));
    } catch (error) {
      // One at a time, so that a bad item fails alone, and one that lost a race succeeds.
      for (const one of group) {
        if (isRetry) one.reject(error);
        else await settle([one], true);
      }
    }
  }

  async function drain(): Promise<void> {
    isDraining = true;
    while (queue.length > 0) {
      await nextTurn();
      await settle(queue.splice(0, LARGEST_GROUP), false);
    }
    isDraining = false;
  }

  return (item: Item) =>
    new Promise<Result>((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (!isDraining) void drain();
    });
}
