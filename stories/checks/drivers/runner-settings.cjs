// Reports a runner's resolved configuration in a form that does not depend on the sandbox's paths
// or on package versions.
const crypto = require("node:crypto");
const fs = require("node:fs");
const report = require("./report.cjs");

const { CHECK_LABEL: label, CHECK_ROOT: root } = process.env;
const MAX_DEPTH = 8;
const PACKAGE_PATH = /(?:file:\/\/)?\/\S*node_modules\/((?:@[^/\s]+\/)?[^/\s]+)\S*/g;

function normalize(value, depth = 0) {
  if (typeof value === "function") value = String(value).replace(/\s+/g, " ");
  if (value instanceof RegExp) value = String(value);
  if (typeof value === "string") return value.replace(PACKAGE_PATH, "$1").replaceAll(root, ".");
  if (typeof value === "bigint") return String(value);
  if (!value || typeof value !== "object") return value;
  if (depth > MAX_DEPTH) return "…";
  if (Array.isArray(value)) return value.map((item) => normalize(item, depth + 1));
  const entries = Object.entries(value).map(([key, item]) => [normalize(key), normalize(item, depth + 1)]);
  return Object.fromEntries(entries.filter(([, item]) => !isEmpty(item)));
}

function isEmpty(value) {
  if (value && typeof value === "object") return !Object.keys(value).length;
  return value === undefined || value === null || value === false || value === "";
}

exports.pickSettings = (config, names) => Object.fromEntries(names.map((name) => [name, config?.[name]]));

// For a module that extends the runner. If it is the project's own, its content is a setting too.
exports.describeModule = (file) => {
  const isLocal = typeof file === "string" && file.startsWith(`${root}/`) && !/node_modules/.test(file);
  if (!isLocal || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return file;
  const hash = crypto.createHash("sha256").update(fs.readFileSync(file)).digest("hex");
  return `${file} (${hash.slice(0, 16)})`;
};

exports.emitSettings = (settings) => {
  const nodeOptions = [...process.execArgv, ...(process.env.NODE_OPTIONS?.split(" ") ?? [])];
  const isRelevant = (option) => !/^--test-(reporter|coverage)/.test(option);
  settings = { ...settings, nodeOptions: nodeOptions.filter(isRelevant) };
  const entries = Object.entries(normalize(settings)).map(([name, value]) => [`${label}: ${name}`, value]);
  report.emit("config", { settings: { [label]: "started", ...Object.fromEntries(entries) } });
};

// Undoes the change that attach.cjs made to the command line, once the runner has parsed it.
exports.restoreArgv = () => {
  const argv = globalThis[Symbol.for("originalArgv")];
  delete globalThis[Symbol.for("originalArgv")];
  if (argv) process.argv.splice(0, Infinity, ...argv);
};
