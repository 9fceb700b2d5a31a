/**
 * The bin and Next's build each bundle their own copy of these modules, and run in one process.
 * State that both must see, such as the database connection, is kept here by name.
 */
export function processWide<Value>(name: string, create: () => Value): Value {
  const holder = globalThis as Record<symbol, Value | undefined>;
  return (holder[Symbol.for(`memkeep.${name}`)] ??= create());
}
