// A reporter for Mocha.
const report = require("./report.cjs");
const { emitSettings, pickSettings, restoreArgv } = require("./runner-settings.cjs");

const SETTINGS = `require file ui timeout retries grep fgrep invert ignore delay parallel dryRun
  allowUncaught asyncOnly checkLeaks forbidOnly forbidPending passOnFailingTestSuite`.split(/\s+/);

module.exports = function Reporter(runner, options) {
  restoreArgv();
  emitSettings(pickSettings(options, SETTINGS));
  const recordResult = (outcome) => (test, error) => {
    const [file, message] = [test.file ?? test.parent?.file, report.formatError(error)];
    if (error) console.error(`${test.fullTitle()}\n${message}`);
    if (test.type === "hook") return report.emit("error", { file, message });
    if (test.type !== "test" && !file) return report.emit("unhandled", { message });
    const retried = test.currentRetry?.() > 0;
    report.emit("test", { file, names: test.titlePath(), outcome, message, retried });
  };
  runner.on("pass", recordResult("passed"));
  runner.on("fail", recordResult("failed"));
  runner.on("pending", recordResult("skipped"));
  runner.once("end", () => report.emit("end"));
};
