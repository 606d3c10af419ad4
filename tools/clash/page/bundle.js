// bundle.js OUT.cpp: makes one HTML text of src/ and three.js, and writes it as the C++ function page_template().
import { buildSync } from "esbuild";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));

/** @param {string} name */
const read = (name) => readFileSync(folder + name, "utf8").replaceAll("\r\n", "\n");

/** @param {string} entry */
function bundled(entry) {
  const { outputFiles } = buildSync({
    absWorkingDir: folder,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    legalComments: "none",
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/**
 * String literals of a length that every compiler takes.
 * @param {string} text
 */
function literals(text) {
  const bytes = Buffer.from(text).toString("latin1");
  /** @param {string} byte */
  const octal = (byte) => "\\" + byte.charCodeAt(0).toString(8).padStart(3, "0");
  return (bytes.match(/[^]{1,8000}/g) ?? []).map((piece) => `"${piece.replace(/[^ -~]|["\\?]/g, octal)}"`);
}

const script = bundled("src/main.ts");
/** @type {Record<string, string>} */
const pieces = {
  HASH: createHash("sha256").update(script).digest("base64"),
  STYLE: bundled("src/style/page.css"),
  LICENCE: read("node_modules/three/LICENSE"),
  SCRIPT: script,
};
const page = read("src/index.html").replace(/@([A-Z]+)@/g, (mark, /** @type {string} */ name) => pieces[name] ?? mark);
writeFileSync(
  process.argv[2] ?? "page_template.cpp",
  `#include <string>

std::string page_template() {
    static const char *const pieces[] = {${literals(page).join(",\n")}};
    std::string page;
    for (const char *piece : pieces) page += piece;
    return page;
}
`,
);
