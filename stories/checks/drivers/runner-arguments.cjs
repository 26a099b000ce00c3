// Rewrites a test runner's command line: adds the reporter, the runner's `args` and the selected
// files, and removes the options that bail or watch.
const fs = require("node:fs");
const path = require("node:path");

// Options that Vitest and Jest reject or misread if they are given twice.
const SINGLE_VALUE_OPTION = /^(-c|--(config|dir|root|rootDir|env|environment|testEnvironment|mode))$/;
const BOOLEAN = /^(true|false)$/;
const ANY_VALUE = /^[^-]/;

// Returns `words` without the options that match `namePattern`. The word after such an option is
// its value if it matches `valuePattern`.
function removeOptions(words, namePattern, valuePattern = BOOLEAN) {
  const isValue = (word, index) => namePattern.test(words[index - 1] ?? "") && valuePattern.test(word);
  return words.filter((word, index) => !namePattern.test(word.split("=")[0]) && !isValue(word, index));
}

// Appends the options of `extraWords` that `words` does not have yet.
function mergeArguments(words, extraWords) {
  const groups = [];
  for (const word of extraWords) {
    const previous = groups.at(-1);
    const isValue = previous?.length === 1 && /^-[^=]+$/.test(previous[0]) && ANY_VALUE.test(word);
    if (isValue) previous.push(word);
    else groups.push([word]);
  }
  const serialize = (group) => `\0${group.join("\0").replaceAll("=", "\0")}\0`;
  for (const group of groups.filter((group) => !serialize(words).includes(serialize(group)))) {
    const name = group[0].split("=")[0];
    if (SINGLE_VALUE_OPTION.test(name)) words = removeOptions(words, RegExp(`^${name}$`), ANY_VALUE);
    words = [...words, ...group];
  }
  return words;
}

function getStem(file) {
  return path.basename(file, path.extname(file));
}

function* listFiles(directory) {
  for (const entry of fs.readdirSync(directory, { withFileTypes: true })) {
    const entryPath = path.join(directory, entry.name);
    if (!entry.isDirectory()) yield entryPath;
    else if (!["node_modules", ".git"].includes(entry.name)) yield* listFiles(entryPath);
  }
}

// The files to name on the command line. Empty if the script may run their compiled copies.
function selectFiles({ files, canNameFiles }) {
  const selected = canNameFiles ? files.filter((file) => file.startsWith(`${process.cwd()}/`)) : [];
  if (!selected.length) return [];
  const scripts = [...listFiles(".")].filter((file) => /\.[cm]?js$/.test(file));
  const isCopyOf = (source) => (script) =>
    getStem(script) === getStem(source) &&
    path.resolve(script) !== source &&
    (!/\.[cm]?js$/.test(source) || /^(dist|build|out)\//.test(script));
  if (selected.some((source) => scripts.some(isCopyOf(source)))) return [];
  return selected.map((file) => path.relative(".", file).replace(/^-/, "./-"));
}

function rewriteVitest(words, { files }) {
  words = removeOptions(words, /^(-w|--(watch|run|ui|passWithNoTests|pass-with-no-tests))$/);
  words = removeOptions(words, /^--bail$/, /^\d+$/);
  if (/^(watch|dev)$/.test(words[0])) words[0] = "run";
  const options = ["--run", "--bail=0", "--passWithNoTests"];
  if (!words.some((word) => word.startsWith("--reporter"))) options.push("--reporter=default");
  options.push(`--reporter=${path.join(__dirname, "vitest-reporter.mjs")}`);
  if (!files.length) return [options, words];
  // A file name without its extension also matches the file's compiled copy.
  const filters = files.map((file) => getStem(file).replace(/^-+/, ""));
  words = removeOptions(words, /^--coverage(\.enabled)?$/);
  return [[...options, "--coverage.enabled=false", ...filters], words];
}

function rewriteJest(words, { files }) {
  words = removeOptions(words, /^--(watch|watchAll|watchman|passWithNoTests)$/);
  words = removeOptions(words, /^(-b|--bail)$/, /^(\d+|true|false)$/);
  const options = ["--bail=0", "--watchman=false", "--passWithNoTests", "--testLocationInResults"];
  options.push("--reporters=default", `--reporters=${path.join(__dirname, "jest-reporter.cjs")}`);
  if (!files.length) return [options, words];
  const patterns = files.map((file) => `/${getStem(file).replace(/[^\w-]/g, ".")}[.]`);
  words = removeOptions(words, /^--(no-)?(coverage|collectCoverage)$/);
  return [["--coverage=false", ...options], [...patterns, ...words]];
}

function rewriteMocha(words, request) {
  words = removeOptions(words, /^(-[bw]|--(bail|watch))$/);
  words = removeOptions(words, /^(-R|--reporter)$/, ANY_VALUE);
  const reporter = `--reporter=${path.join(__dirname, "mocha-reporter.cjs")}`;
  return [[reporter, "--no-bail", "--no-watch"], [...selectFiles(request), ...words]];
}

function rewriteNode(words, request, runner) {
  words = removeOptions(words, /^--(watch|test-bail)$/);
  words = removeOptions(words, /^--test-reporter(-destination)?$/, ANY_VALUE);
  if (request.files.length) {
    words = removeOptions(words, /^--test-coverage-(lines|branches|functions)$/, ANY_VALUE);
  }
  const reporterName = runner === "node" ? "node-reporter.mjs" : "node-script-reporter.mjs";
  const options = ["spec", path.join(__dirname, reporterName)].flatMap((reporter) => [
    `--test-reporter=${reporter}`,
    "--test-reporter-destination=stdout",
  ]);
  const files = runner === "node" ? selectFiles(request) : [];
  return [[...words, ...options], files.length ? files : process.argv.slice(1)];
}

// Returns the options to add and the remaining arguments. For Node, its own options and operands.
exports.rewriteArguments = (runner, request) => {
  const isNode = runner.startsWith("node");
  const original = isNode ? process.execArgv : process.argv.slice(2);
  const words = mergeArguments(original, runner.startsWith(request.type) ? request.args : []);
  // Tells apart the runners of one script in the `config` event, whatever a glob expanded to.
  const label = original.filter((word) => !/[/.]/.test(word) || /^@|^--[\w-]+=[^/]+$/.test(word));
  const directory = path.relative(request.root, process.cwd());
  process.env.CHECK_LABEL = [directory && `${directory}/`, runner, ...label].join(" ").trim();
  process.env.CHECK_ROOT = request.root;
  const rewrite = { vitest: rewriteVitest, jest: rewriteJest, mocha: rewriteMocha }[runner];
  return (rewrite ?? rewriteNode)([...words], request, runner);
};
