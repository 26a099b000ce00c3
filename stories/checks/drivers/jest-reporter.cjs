// A reporter for Jest.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const report = require("./report.cjs");
const { describeModule, emitSettings, pickSettings, restoreArgv } = require("./runner-settings.cjs");

const GLOBAL_MODULES = ["globalSetup", "globalTeardown", "testResultsProcessor", "testSequencer", "filter"];
const GLOBAL_SETTINGS = ["coverageThreshold", "testFailureExitCode", "testNamePattern", "testTimeout", "updateSnapshot"];
const PROJECT_MODULES = ["resolver", "runner", "runtime", "snapshotResolver", "testEnvironment", "testRunner"];
const PROJECT_SETTINGS = `automock fakeTimers globals moduleDirectories moduleNameMapper modulePaths setupFiles
  setupFilesAfterEnv snapshotSerializers testEnvironmentOptions testPathIgnorePatterns`.split(/\s+/);
const BABEL_FILE = /^(babel\.config\.|\.babelrc)/;

function pickModules(config, names) {
  return Object.fromEntries(names.map((name) => [name, describeModule(config[name])]));
}

// Babel's resolved plugins and presets. Loading Babel is slow, so a configuration must exist.
function describeBabel({ cwd, transform }) {
  const transformer = transform.find(([, file]) => /babel-jest/.test(file))?.[1];
  const manifest = path.join(cwd, "package.json");
  const hasKey = fs.existsSync(manifest) && /"babel"\s*:\s*\{/.test(fs.readFileSync(manifest, "utf8"));
  if (!transformer || !(hasKey || fs.readdirSync(cwd).some((name) => BABEL_FILE.test(name)))) return;
  const describeItem = (item) => [describeModule(item.file?.resolved) ?? item.value, item.options];
  try {
    const babel = createRequire(transformer)("@babel/core");
    const caller = { name: "babel-jest", supportsStaticESM: false };
    const { options } = babel.loadPartialConfigSync({ cwd, caller, filename: path.join(cwd, "index.js") });
    return { plugins: options.plugins.map(describeItem), presets: options.presets.map(describeItem) };
  } catch {
    // An ES module cannot be loaded synchronously. Its source stands in for its value.
    return fs.readdirSync(cwd).filter((name) => BABEL_FILE.test(name)).map((name) => describeModule(path.join(cwd, name)));
  }
}

function describeProject(config) {
  // Next.js passes its whole configuration, with its version's defaults, to its transformer.
  const describeTransform = ([pattern, file, options]) =>
    /\/node_modules\/next\//.test(file) ? [file] : [pattern, describeModule(file), options];
  return {
    ...pickSettings(config, PROJECT_SETTINGS),
    ...pickModules(config, PROJECT_MODULES),
    transform: config.transform.map(describeTransform),
    babel: describeBabel(config),
  };
}

module.exports = class Reporter {
  constructor(globalConfig) {
    restoreArgv();
    this.globalConfig = globalConfig;
  }

  onTestResult(_, { testFilePath: file, testExecError, failureMessage, testResults }) {
    if (testExecError) {
      report.emit("error", { file, message: failureMessage || report.formatError(testExecError) });
    }
    const lines = fs.readFileSync(file, "utf8").split("\n");
    for (const test of testResults) {
      // Before version 30, only its source shows that a test is expected to fail.
      const isFailing = test.failing ?? /\.failing\b/.test(lines[test.location?.line - 1] ?? "");
      const outcome = ["passed", "failed"].includes(test.status) ? test.status : "skipped";
      report.emit("test", {
        file,
        names: [...test.ancestorTitles, test.title],
        outcome: isFailing && outcome === "passed" ? "expected to fail" : outcome,
        message: test.failureMessages.map(report.formatError).join("\n"),
        retried: test.invocations > 1,
      });
    }
  }

  onRunComplete(contexts, { wasInterrupted }) {
    const getName = ({ displayName, rootDir }) => `project ${displayName?.name ?? rootDir}`;
    const projects = [...contexts].map(({ config }) => [getName(config), describeProject(config)]);
    emitSettings({
      ...pickSettings(this.globalConfig, GLOBAL_SETTINGS),
      ...pickModules(this.globalConfig, GLOBAL_MODULES),
      ...(projects.length === 1 ? projects[0][1] : Object.fromEntries(projects)),
    });
    if (!wasInterrupted) report.emit("end");
  }
};
