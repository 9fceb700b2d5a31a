import { redirect } from "next/navigation";

/** The first line of every page and action. Nobody is signed in until sessions are stored. */
export async function requireViewer(): Promise<void> {
  redirect("/sign-in");
}
