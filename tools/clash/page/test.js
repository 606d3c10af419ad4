// test.js OUT.cjs: bundles the tests of tests/clash/page, and runs them. CTest sets their environment.
import { buildSync } from "esbuild";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const outfile = resolve(process.argv[2] ?? "page.cjs");
const entry = fileURLToPath(new URL("../../../tests/clash/page/all.ts", import.meta.url));
buildSync({ entryPoints: [entry], outfile, bundle: true, platform: "node", packages: "external" });
await import(pathToFileURL(outfile).href);
