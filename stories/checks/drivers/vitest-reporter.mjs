// A reporter for Vitest.
import fs from "node:fs";
import report from "./report.cjs";
import runnerSettings from "./runner-settings.cjs";

const { describeModule, emitSettings, pickSettings, restoreArgv } = runnerSettings;
const SETTINGS = `allowOnly dangerouslyIgnoreUnhandledErrors environment environmentOptions execArgv exclude
  globals globalSetup hookTimeout isolate onUnhandledError pool provide resolveSnapshotPath retry
  setupFiles snapshotSerializers testNamePattern testTimeout update`.split(/\s+/);
const PLUGIN_HOOKS = ["config", "configResolved", "configureVitest", "resolveId", "load", "transform"];
const BUILT_IN_PLUGIN = /^((vite|vitest|builtin|native):|(vitest|alias)$)/;

// A plugin that the configuration files define is described by its hooks' source, others by name.
function describePlugins({ plugins, configFileDependencies = [] }) {
  const files = configFileDependencies.filter((file) => !/node_modules/.test(file) && fs.existsSync(file));
  const source = files.map((file) => fs.readFileSync(file, "utf8")).join("\n").replace(/["`]/g, "'");
  const names = [...source.matchAll(/\bname'?\s*:\s*'([^']*)'/g)].map((match) => match[1]);
  const descriptions = plugins.flatMap((plugin) => {
    if (!plugin.name || names.includes(plugin.name)) return [pickSettings(plugin, ["name", ...PLUGIN_HOOKS])];
    return BUILT_IN_PLUGIN.test(plugin.name) ? [] : [plugin.name.split(":")[0]];
  });
  return [...new Set(descriptions)];
}

function describeProject(project) {
  const { config } = project;
  const viteConfig = (project.vite ?? project.server).config;
  const isUserAlias = ({ find }) => !/@vite\\?\//.test(String(find));
  return {
    ...pickSettings(config, SETTINGS),
    runner: describeModule(config.runner),
    snapshotEnvironment: describeModule(config.snapshotEnvironment),
    requireAssertions: config.expect?.requireAssertions,
    ignoreTypeErrors: config.typecheck?.ignoreSourceErrors,
    nodeOptionsVariable: config.env?.NODE_OPTIONS,
    alias: viteConfig.resolve.alias.filter(isUserAlias),
    tsconfigPaths: viteConfig.resolve.tsconfigPaths,
    injectedSource: [viteConfig.esbuild, viteConfig.oxc].map((options) => options?.jsxInject).join(""),
    plugins: describePlugins(viteConfig),
  };
}

function recordTask(task, file, names) {
  const message = (task.result?.errors ?? []).map(report.formatError).join("\n");
  if (task.tasks) {
    if (message && !names.length) report.emit("error", { file, message });
    else if (message) report.emit("test", { file, names, message, outcome: "failed" });
    for (const child of task.tasks) recordTask(child, file, [...names, child.name]);
    return;
  }
  const state = { pass: "passed", fail: "failed" }[task.result?.state] ?? "skipped";
  const outcome = task.fails && state === "passed" ? "expected to fail" : state;
  report.emit("test", { file, names, outcome, message, retried: task.result?.retryCount > 0 });
}

export default class Reporter {
  onInit(vitest) {
    restoreArgv();
    this.vitest = vitest;
  }

  // Up to version 3.
  onFinished(files = [], errors = []) {
    if (this.isFinished) return;
    this.isFinished = true;
    const { config, projects = [this.vitest] } = this.vitest;
    const descriptions = projects.map((project) => [`project ${project.config.name}`, describeProject(project)]);
    emitSettings({
      coverageThresholds: config.coverage?.thresholds,
      ...pickSettings(config, ["dangerouslyIgnoreUnhandledErrors", "onUnhandledError", "globalSetup"]),
      ...(projects.length === 1 ? descriptions[0][1] : Object.fromEntries(descriptions)),
    });
    for (const file of files) recordTask(file, file.filepath, []);
    for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : errors) {
      report.emit("unhandled", { file: error?.VITEST_TEST_PATH, message: report.formatError(error) });
    }
    report.emit("end");
  }

  // From version 3.
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }
}
