import type { NextConfig } from "next";

const config: NextConfig = {
  output: "standalone",
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  poweredByHeader: false,
  // `npm run check` runs tsc over the whole project, so a second pass would only slow the build.
  typescript: { ignoreBuildErrors: true },
};

export default config;
