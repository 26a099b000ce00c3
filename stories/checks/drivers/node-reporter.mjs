// A reporter for `node --test`.
import nodeEvents from "./node-events.cjs";
import report from "./report.cjs";

export default async function* reportEvents(events) {
  const recordEvent = nodeEvents.createRecorder();
  for await (const { type, data } of events) recordEvent(type, data);
  report.emit("end");
}
