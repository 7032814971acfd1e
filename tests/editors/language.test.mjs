// The TextMate grammar, in VS Code's own engine, and the snippets.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

import { agentc, repository } from "./support.mjs";

const read = (name) => JSON.parse(readFileSync(join(repository, "editors/vscode", name), "utf8"));

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: () => read("language/grammar.json") });
const grammar = await registry.loadGrammar("source.agentc");

/** The pieces of a line whose scope starts with one of `scopes`. */
function scoped(line, ...scopes) {
  const tokens = grammar.tokenizeLine(line, textmate.INITIAL).tokens;
  const wanted = tokens.filter((token) => scopes.some((scope) => token.scopes.at(-1).startsWith(scope)));
  return wanted.map((token) => line.slice(token.startIndex, token.endIndex)).join(" ");
}

test("a word is a keyword only where it acts as one", () => {
  const keywords = (line) => scoped(line, "storage", "keyword.control", "keyword.other");
  assert.equal(keywords("fair event lift when not screen { maybe { x := 1; } }"), "fair event when not maybe");
  assert.equal(keywords("check c: AG count p in Place { cup[p] } > 0;"), "check AG count in");
  assert.equal(keywords("behaviour 鼠 when seen do go after 2;"), "behaviour when do after");
  assert.equal(keywords("sees plan, count noisily;"), "sees noisily");
  assert.equal(keywords("plan := count + test; if plan and sum in T {}"), "if and in");
});

test("comments, strings and numbers end where they should", () => {
  assert.equal(scoped('import "a//b"; // note', "comment"), "// note");
  assert.equal(scoped("/// doc", "comment.line.documentation"), "/// doc");
  assert.equal(scoped("x1 in 0..9 /* 7 */ or 0.5", "constant.numeric"), "0 9 0.5");
});

test("every snippet is correct, formatted text", () => {
  for (const { body } of Object.values(read("language/snippets.json"))) {
    const text = body.join("\n").replace(/\$\{\d:([^}]*)\}|\$\d/g, "$1").replaceAll("\t", "  ").replace(/\n *\n(?= *\})/, "\n");
    const indented = text.replace(/^(?=.)/gm, "  ");
    const places = [`${text}\n`, `agent a {\n${indented}\n}\n`, `procedure p {\n${indented}\n}\n`];
    assert.ok(places.some((input) => spawnSync(agentc, ["fmt", "--check", "-"], { input }).status === 0), text);
  }
});

test("the extension has the version of the executable", () => {
  assert.equal(spawnSync(agentc, ["--version"]).stdout.toString(), `agentc ${read("package.json").version}\n`);
});
