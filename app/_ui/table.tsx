import type { ReactNode } from "react";

interface TableProps {
  label: string;
  /** A heading, or one with classes, such as those that hide its column on a narrow screen. */
  columns: (string | { heading: string; className: string })[];
  /** Plain `tr` and `td` elements: globals.css styles them. */
  children: ReactNode;
}

export function Table({ label, columns, children }: TableProps) {
  return (
    <table aria-label={label} className="data-table">
      <thead>
        <tr>
          {columns
            .map((column) =>
              typeof column === "string" ? { heading: column, className: undefined } : column,
            )
            .map(({ heading, className }) => (
              <th key={heading} scope="col" className={className}>
                {heading}
              </th>
            ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
