// Converts the events of node:test to report events.
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const report = require("./report.cjs");
const { emitSettings } = require("./runner-settings.cjs");

const MAX_OUTPUT_LENGTH = 20000;

exports.EVENT_TYPES = ["test:start", "test:stderr", "test:diagnostic", "test:pass", "test:fail"];

exports.createRecorder = () => {
  const suiteNames = [];
  const outputByFile = new Map();
  const filesWithTests = new Set();
  emitSettings({});

  function recordResult(file, names, hasFailed, { skip, todo, expectFailure, details }) {
    const message = report.formatError(details?.error?.cause ?? details?.error);
    // Node reports a file as a test if it has no tests, or if its process failed outside them.
    if (names.length === 1 && path.resolve(names[0]) === file) {
      const output = `${outputByFile.get(file) ?? ""}${outputByFile.get("") ?? ""}`;
      const event = filesWithTests.has(file) ? "unhandled" : "error";
      if (hasFailed) report.emit(event, { file, message: output || message });
      outputByFile.delete("");
      return;
    }
    const isSet = (option) => option !== undefined && option !== false;
    let outcome = hasFailed ? "failed" : "passed";
    if (isSet(todo) || (isSet(expectFailure) && !hasFailed)) outcome = "expected to fail";
    if (isSet(skip) && !hasFailed) outcome = "skipped";
    const followsChildren = outcome === "passed" || details?.error?.failureType === "subtestsFailed";
    if (details?.type === "suite" && followsChildren) return;
    filesWithTests.add(file);
    report.emit("test", { file, names, message, outcome, retried: details?.attempt > 0 });
  }

  return (type, data) => {
    const location = data?.file?.startsWith("file:") ? fileURLToPath(data.file) : data?.file;
    const file = location ? path.resolve(location) : "";
    if (type === "test:start") {
      suiteNames.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:stderr" || (type === "test:diagnostic" && /^Error: /.test(data.message))) {
      outputByFile.set(file, `${outputByFile.get(file) ?? ""}${data.message}`.slice(-MAX_OUTPUT_LENGTH));
    } else if (type === "test:pass" || type === "test:fail") {
      recordResult(file, [...suiteNames.slice(0, data.nesting), data.name], type === "test:fail", data);
    }
  };
};
