// Bundles the extension, and gathers the licences of all that went into it.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { metafile } = buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  platform: "node",
  external: ["vscode"],
  bundle: true,
  minify: true,
  metafile: true,
});

const packages = Object.keys(metafile.inputs).flatMap((input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
const notices = [...new Set(packages)].sort().map((folder) => {
  const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  const texts = files.map((name) => readFileSync(`${folder}/${name}`, "utf8"));
  return `== ${folder.replace(/.*node_modules\//, "")} ==\n\n${texts.join("\n")}`;
});
writeFileSync("LICENSE.txt", [readFileSync("../../LICENSE", "utf8"), ...notices].join("\n"));
