// A reporter for `node FILE`. Node loads it only if the file declares a test.
import report from "./report.cjs";

report.emit("start");

export { default } from "./node-reporter.mjs";
