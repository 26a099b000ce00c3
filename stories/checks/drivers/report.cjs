// Writes the JavaScript drivers' events: one JSON object per line of a file outside the checkout.
const fs = require("node:fs");
const path = require("node:path");

const outputDirectory = process.env.CHECK_FOLDER;
const MAX_MESSAGE_LENGTH = 20000;

exports.emit = (event, details = {}) => {
  const line = `${JSON.stringify({ event, ...details })}\n`;
  fs.appendFileSync(path.join(outputDirectory, "report"), line);
};

exports.formatError = (error) => {
  const [message, stack] = [String(error?.message ?? error ?? ""), String(error?.stack ?? "")];
  const isProjectLine = (line) => !/^\s+at .*(node:|node_modules|<anonymous>\))/.test(line);
  const text = stack.includes(message) ? stack : `${message}\n${stack}`;
  return text.split("\n").filter(isProjectLine).join("\n").slice(0, MAX_MESSAGE_LENGTH);
};
