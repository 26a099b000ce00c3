// Preloaded into a package manager while it has the network. Some managers build git dependencies
// even with scripts switched off, so the only program that they may start is git.
const childProcess = require("node:child_process");
const path = require("node:path");

function assertIsGit(program) {
  if (path.basename(String(program)) === "git") return;
  throw new Error(`ESCRIPTDENIED: a package's code (${program}) cannot run during the download`);
}

const { spawn } = childProcess.ChildProcess.prototype;
childProcess.ChildProcess.prototype.spawn = function (options) {
  assertIsGit(options.file);
  return spawn.call(this, options);
};
for (const name of ["spawnSync", "execSync", "execFileSync"]) {
  const original = childProcess[name];
  childProcess[name] = (program, ...rest) => {
    assertIsGit(program);
    return original(program, ...rest);
  };
}
