/** Something that cannot be done as asked. Its message is for the person or runner that asked. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

/** By name, because Next's build and the bin each have their own copy of the class. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === "Refusal";
}
