// Preloaded into every Node process that a test script starts. In a process that is a test runner,
// it adds the reporter and then removes itself, so that processes which tests start are unchanged.
const fs = require("node:fs");
const path = require("node:path");
const { isMainThread } = require("node:worker_threads");
const report = require("./report.cjs");

const RUNNER_PATHS = {
  vitest: /\/vitest\/(vitest\.mjs|dist\/cli\.m?js)$/,
  jest: /\/(jest(-cli)?\/bin\/jest|(react-scripts|craco(\/dist)?|react-app-rewired)\/scripts\/test)(\.js)?$/,
  mocha: /\/mocha\/bin\/_?mocha(\.js)?$/,
};
const INFORMATION_ARGUMENT = /^(--(version|help|clearCache|listTests|showConfig)|bench|list)$/;

function main() {
  const request = JSON.parse(fs.readFileSync(process.env.CHECK_ATTACH, "utf8"));
  const script = resolveScript();
  const runner = identifyRunner(script);
  if (!runner) {
    // Yarn puts a wrapper of `process.execPath` first on PATH, which would bypass the shim.
    if (/\/yarn[^/]*$/.test(script)) process.execPath = path.join(request.shimDirectory, "node");
    return;
  }
  detach(request);
  const { rewriteArguments } = require("./runner-arguments.cjs");
  const [options, operands] = rewriteArguments(runner, request);
  if (runner === "node-api") return observeRunFunction();
  if (runner !== "node-script") report.emit("start");
  if (runner.startsWith("node")) return restartNode([...options, ...operands]);
  // The reporter restores these, for tests that parse the command line.
  globalThis[Symbol.for("originalArgv")] = [...process.argv];
  const optionsEnd = operands.includes("--") ? operands.indexOf("--") : operands.length;
  operands.splice(optionsEnd, 0, ...options);
  process.argv.splice(2, Infinity, ...operands);
  // Jest does not load its reporters if it finds no test file.
  process.on("exit", (exitCode) => {
    const hasReporter = !globalThis[Symbol.for("originalArgv")];
    if (runner === "jest" && exitCode === 0 && !hasReporter) report.emit("end");
  });
}

function resolveScript() {
  const script = process.argv[1] ?? "";
  return fs.existsSync(script) ? fs.realpathSync(script) : script;
}

function identifyRunner(script) {
  if (process.execArgv.includes("--test")) return "node";
  const runner = Object.keys(RUNNER_PATHS).find((name) => RUNNER_PATHS[name].test(script));
  if (runner) return INFORMATION_ARGUMENT.test(process.argv[2] ?? "") ? null : runner;
  if (/\/borp\/borp\.js$/.test(script)) return "node-api";
  if (/\/(node_modules|\.yarn)\//.test(script) || !/\.[cm]?[jt]sx?$/.test(script)) return null;
  const source = fs.existsSync(script) ? fs.readFileSync(script, "utf8") : "";
  if (!/(from|require\(|import\()\s*["']node:test["']/.test(source)) return null;
  const importsRun = /\brun\b[^;"']*(from|require\()\s*["']node:test["']/.test(source);
  return importsRun ? "node-api" : "node-script";
}

function detach({ shimDirectory, preloadOption }) {
  const { env } = process;
  delete env.CHECK_ATTACH;
  env.PATH = env.PATH?.replaceAll(`${shimDirectory}:`, "");
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? "").replaceAll(preloadOption, "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
}

// Node has already parsed its own options, so a reporter needs a new process.
function restartNode(nodeArguments) {
  process.execve?.(process.execPath, [process.execPath, ...nodeArguments], { ...process.env });
  const { spawnSync } = require("node:child_process");
  const { status, signal } = spawnSync(process.execPath, nodeArguments, { stdio: "inherit" });
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

// For a program that calls `run` of node:test, and chooses its reporters itself.
function observeRunFunction() {
  const nodeTest = require("node:test");
  const { createRecorder, EVENT_TYPES } = require("./node-events.cjs");
  const { run } = nodeTest;
  nodeTest.run = (...runArguments) => {
    report.emit("start");
    const [stream, recordEvent] = [run(...runArguments), createRecorder()];
    for (const type of EVENT_TYPES) stream.on(type, (data) => recordEvent(type, data));
    return stream.once("end", () => report.emit("end"));
  };
}

if (isMainThread && process.env.CHECK_ATTACH) main();
