import { call, download, follow, path } from "./api.js";
import { box, button, field, fill, h, heading, latest, notice, paint, tag } from "./dom.js";
import { what, when, who, why } from "./words.js";

/** @param {Decision} event */
export function decisionRow(event) {
  const granted = event.decision === "granted";
  const face = event.has_crop && h("img", { alt: "The refused face" });
  if (face)
    download(path`events/${event.number}/crop`).then(
      (blob) => paint(face, blob),
      () => face.remove(),
    );
  const name = who(event);
  return h(
    "li",
    { className: "entry" },
    tag(granted ? "Opened" : "Refused", granted ? "good" : "bad"),
    h(
      "span",
      { className: "grow" },
      h("strong", {}, name || why(event)),
      h(
        "small",
        {},
        [name && why(event), event.door, when(event.time)].filter(Boolean).join(" · "),
      ),
    ),
    face,
  );
}

/** @param {Change} change */
const changeRow = (change) =>
  h(
    "li",
    { className: "entry" },
    h(
      "span",
      { className: "grow" },
      h("strong", {}, who(change) || "The gallery"),
      h("small", {}, `${what(change)} · by ${change.author} · ${when(change.time)}`),
    ),
  );

/**
 * A list of a log's entries, newest first, that can go further back.
 * @template {{number: number}} Entry
 * @param {() => string} route With its query.
 * @param {string} key Of the list in the answer.
 * @param {(entry: Entry) => HTMLElement} row
 */
export function logList(route, key, row, pageSize = 50) {
  const list = h("ul", { className: "list" });
  const outcome = notice();
  const older = button("Show older", () => load(`&before=${numbers.at(-1)}`));
  const next = latest();
  /** @type {number[]} */
  let numbers = [];

  /** With no bound it starts again; else it adds what lies beyond the bound. */
  async function load(bound = "") {
    const back = bound.startsWith("&before");
    try {
      /** @type {Record<string, Entry[]>} */
      const answer = await call(`${route()}&limit=${pageSize}${bound}`, { signal: next() });
      const entries = (answer[key] ?? []).toReversed();
      const full = entries.length === pageSize;
      if (!bound || (full && !back)) {
        numbers = [];
        fill(list);
      }
      if (back || numbers.length === 0) older.hidden = !full;
      numbers.splice(back ? numbers.length : 0, 0, ...entries.map((entry) => entry.number));
      list[back ? "append" : "prepend"](...entries.map(row));
      while (!back && numbers.length > 10 * pageSize) {
        numbers.pop();
        list.lastChild?.remove();
        older.hidden = false;
      }
      outcome.say("", numbers.length === 0 && "Nothing is logged here.");
    } catch (error) {
      outcome.fail(error);
    }
  }
  return {
    element: box("stack", outcome.element, list, older),
    fail: outcome.fail,
    reload: () => load(),
    catchUp: () => load(numbers.length > 0 ? `&after=${numbers[0]}` : ""),
  };
}

/**
 * Keeps a list of decisions up to date, and gives a tag that says whether it is.
 * @param {{catchUp: () => void}} list
 * @param {AbortSignal} signal
 */
export function keepLive(list, signal) {
  const state = h("span", { role: "status" });
  follow("events/stream", signal, list.catchUp, (connected) => {
    fill(state, connected ? tag("Live", "good") : tag("Not connected", "warn"));
    if (connected) list.catchUp();
  });
  return state;
}

/** @param {AbortSignal} signal */
async function decisions(signal) {
  const onchange = () => {
    applied = query();
    list.reload();
  };
  const filters = {
    person: h("input", { placeholder: "Full name or id", onchange }),
    door: h("input", { placeholder: "Any", onchange }),
    decision: h(
      "select",
      { onchange },
      new Option("All", ""),
      new Option("Opened", "granted"),
      new Option("Refused", "denied"),
    ),
    since: h("input", { type: "date", onchange }),
  };
  const query = () =>
    new URLSearchParams(
      Object.entries(filters)
        .map(([name, { value }]) => [name, value.trim()])
        .filter(([, value]) => value),
    );
  let applied = query();
  const list = logList(() => `events?${applied}`, "events", decisionRow);
  const save = button("Export as CSV", () =>
    download(`events.csv?${applied}`).then((blob) => {
      const href = URL.createObjectURL(blob);
      h("a", { href, download: "events.csv" }).click();
      URL.revokeObjectURL(href);
    }, list.fail),
  );
  await list.reload();
  return [
    box(
      "filters",
      field("Person", filters.person),
      field("Door", filters.door),
      field("Result", filters.decision),
      field("From", filters.since),
    ),
    box("row", box("grow", keepLive(list, signal)), save),
    list.element,
  ];
}

async function changes() {
  const list = logList(() => "audit?", "changes", changeRow);
  await list.reload();
  return [list.element];
}

/** @param {Visit} visit */
export async function log({ target, signal }) {
  /**
   * @param {string} name
   * @param {string} label
   */
  const tab = (name, label) =>
    h("a", { href: `#/log/${name}`, ariaCurrent: name === target ? "page" : null }, label);
  return [
    heading("Log", "What each door decided and why, and who changed the gallery."),
    box(
      "card stack",
      h(
        "nav",
        { className: "tabs", ariaLabel: "Logs" },
        tab("", "Doors"),
        tab("changes", "Changes"),
      ),
      ...(await (target === "changes" ? changes() : decisions(signal))),
    ),
  ];
}
