import { requireViewer } from "../../_features/access/index.ts";
import { readSweepReport, sweepMarkdown, withDetails } from "../../_features/sweep/index.ts";

export async function GET(request: Request): Promise<Response> {
  await requireViewer();
  const asked = Object.fromEntries(new URL(request.url).searchParams);
  const report = await readSweepReport(Date.now(), asked);
  const week = report.week ?? "pending";
  return new Response(sweepMarkdown(report, await withDetails(report.agents)), {
    headers: {
      "content-type": "text/markdown; charset=utf-8",
      "content-disposition": `attachment; filename="sweep-${week}.md"`,
      "cache-control": "no-store",
    },
  });
}
