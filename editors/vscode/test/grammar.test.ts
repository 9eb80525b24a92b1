// Runs the grammar through the TextMate engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const path = "syntaxes/asfermi.json";
const registry = new Registry({
  onigLib: oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(path, "utf8"), path)),
});

/** The text with each token marked by the last part of its scope, as in `mnemonic<MOV>`. */
async function mark(text: string): Promise<string> {
  const grammar = await registry.loadGrammar("source.asfermi");
  assert.ok(grammar);
  let state = INITIAL;
  const lines = text.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => {
      const [piece, scope] = [line.slice(startIndex, endIndex), scopes.at(-1)?.split(".").at(-2) ?? ""];
      return ["source", "expression"].includes(scope) ? piece : `${scope}<${piece}>`;
    });
  });
  return lines.map((pieces) => pieces.join("")).join("\n");
}

const cases = {
  "an instruction": "guard<@!P0> mnemonic<FADD>modifier<.FTZ.SAT> register<R0>modifier<.CC>, operator<->register<RZ>",
  annotations: "mnemonic<LD> register<R0>annotation<_xvalue> [register<R2>annotation<_xaddr>]",
  "several on a line": "mnemonic<NOP>; guard<@P0> mnemonic<P2R> register<R1>, other<PR>; mnemonic<EXIT>",
  numbers: "mnemonic<X> numeric<0x1f>, numeric<F-1.5>, numeric<FH2.5e3>, numeric<12>, operator<+>numeric<INF>",
  memory: "mnemonic<MOV> register<R1>, memory<c> [numeric<0x1>] [register<UR4>operator<+>numeric<0x100>]",
  "a special register": "mnemonic<S2R> register<R0>, special<SR_TID.X>",
  "a control prefix": "control<[B0-----:R-:W2:Y:S04]> mnemonic<LDG>modifier<.E> register<R2>, memory<desc>[register<UR4>]",
  "a label, and a predicate that is negated": "mnemonic<BRA> operator<!>register<P1>, label<!loop>, label<`(.L_x_1)>",
  directives: "directive<!Kernel> function<add>\ndirective<!Label> label<loop>\ndirective<!Arch> target<sm_90a>",
  "a typed name": "directive<!Reg> type<f32> other<acc> operator<=> register<R8>",
  "a string that holds a comment": 'directive<!Include> double<"a//b>escape<\\x41>double<">',
  braces: "mnemonic<MOV> register<R>embedded<{>other<I>operator<*>numeric<2>embedded<}>, register<pt>",
  "an expression": "other<acc> operator<=> memory<shared>[other<p>]\nmemory<shared>[other<p>] operator<=> register<R1>",
  "structured control": "flow<while> other<i> operator<<> other<n>\nflow<else if> register<P0>\nflow<end>",
  comments: "mnemonic<NOP> double-slash<// MOV R0>\nblock</*>block< a>\nblock<b >block<*/> mnemonic<EXIT>",
  "a listing": "listing<  Function : add>\nblock</*>block<0008>block<*/> mnemonic<EXIT>;",
};

for (const [name, marked] of Object.entries(cases)) {
  void test(name, async () => {
    assert.equal(await mark(marked.replace(/[a-z-]+<(.+?)>/g, "$1")), marked);
  });
}
