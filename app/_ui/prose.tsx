/** Sets what stands between backticks as code. Only for memkeep's own sentences. */
export function Prose({ children }: { children: string }) {
  return children
    .split("`")
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
