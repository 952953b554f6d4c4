// Reads one [path, text] in JSON from each line of input, and answers with what TypeScript's own
// parser finds in it, as offsets in UTF-8; with null if it finds a syntax error.
const readline = require("node:readline");
const ts = require(process.argv[2]);

const isCall = (node) =>
  ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isTaggedTemplateExpression(node);

function offsetsInBytes(text) {
  const offsets = [0];
  for (const character of text) {
    const end = offsets.at(-1) + Buffer.byteLength(character);
    offsets.push(...Array(character.length).fill(end));
  }
  return (offset) => offsets[offset];
}

function parse(path, text) {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length) return null;
  const [statements, calls, waiting] = [[], [], [file]];
  while (waiting.length) {
    const node = waiting.pop();
    if (ts.isStatement(node) && !ts.isBlock(node)) statements.push(node.getStart(file));
    if (isCall(node)) calls.push([node.getStart(file), node.end]);
    ts.forEachChild(node, (child) => void waiting.push(child));
  }
  const inBytes = offsetsInBytes(text);
  return { statements: statements.map(inBytes), calls: calls.map((span) => span.map(inBytes)) };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  process.stdout.write(`${JSON.stringify(parse(...JSON.parse(line)))}\n`);
});
