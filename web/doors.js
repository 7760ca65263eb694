import { call, download, isError, path } from "./api.js";
import { ask, box, button, dialog, field, h, heading, notice, paint, repeat, tag } from "./dom.js";
import { decisionRow, keepLive, logList } from "./log.js";
import { odds } from "./words.js";

/**
 * What the door's camera sees, for as long as it sees anything.
 * @param {string} door
 * @param {number} milliseconds Between pictures.
 * @param {AbortSignal} signal
 * @param {(shown: boolean) => void} onState
 */
export function doorView(door, milliseconds, signal, onState) {
  const image = h("img", { alt: `The camera at ${door}`, hidden: true });
  repeat(milliseconds, signal, async () => {
    const shown = await download(path`doors/${door}/view`, { signal }).then(
      (blob) => paint(image, blob),
      () => false,
    );
    image.hidden = !shown;
    onState(shown);
  });
  return image;
}

/** @param {string} door */
export const kioskLink = async (door) =>
  /** @type {{name: string, link: string}} */ (
    await call(path`doors/${door}/link`, { method: "POST" })
  );

/** @param {string} door */
async function showLink(door) {
  const { name, link } = await kioskLink(door);
  const address = h("input", {
    readOnly: true,
    value: new URL(`#link=${link}`, location.href).href,
  });
  const sheet = dialog(
    "Link for a tablet",
    h("h2", {}, "Link for a tablet"),
    h(
      "p",
      {},
      `Open this on the device that stands at ${door}. It works once, within a day. That device can then work this door, and change nothing.`,
    ),
    field("Link", address),
    h("small", {}, `To end that, run: likeness keys revoke "${name}"`),
    box(
      "row end",
      button("Close", () => sheet.close()),
    ),
  );
  address.select();
}

/**
 * @param {Door} door
 * @param {AbortSignal} signal
 */
function doorCard({ door, mode, camera, liveness, has_outputs }, signal) {
  const outcome = notice();
  const blank = h(
    "p",
    {},
    {
      server: "The camera gives no picture.",
      remote: "This door uses a browser's camera. Open its kiosk to start it.",
      none: "This door has no camera.",
    }[camera],
  );
  const view =
    camera !== "none" &&
    doorView(door, 500, signal, (shown) => {
      blank.hidden = shown;
    });
  const open = button(
    "Open the door",
    async () => {
      if (!(await ask(`Open ${door}?`, "This is logged under your key.", "Open"))) return;
      await call(path`doors/${door}/open`, { method: "POST" }).then(
        () =>
          outcome.say(
            "good",
            has_outputs
              ? "The signal to open was sent."
              : "Logged. No lock is connected to this door.",
          ),
        (error) =>
          outcome.fail(
            isError(error, "offline")
              ? new Error(`${error.message} The door may not have opened.`)
              : error,
          ),
      );
    },
    "primary",
  );
  return h(
    "section",
    { className: "card stack" },
    box(
      "row wrap",
      h("h2", { className: "grow" }, door),
      tag({ face: "Face", "badge+face": "Badge and face", badge: "Badge" }[mode]),
      !liveness && camera !== "none" && tag("A photo can pass", "warn"),
      !has_outputs && tag("No lock connected"),
    ),
    box("screen", view, blank),
    box(
      "row wrap",
      open,
      h("a", { className: "button", href: path`#/kiosk/${door}` }, "Kiosk"),
      button("Link for a tablet", () => showLink(door).catch(outcome.fail)),
    ),
    outcome.element,
  );
}

/** @param {Status} status */
function rates({ model, identify, verify, calibrated_to_site }) {
  /**
   * @param {Threshold} threshold
   * @param {string} meaning
   */
  const figure = ({ false_accept_rate, extrapolated }, meaning) =>
    h(
      "p",
      {},
      h("strong", { className: "figure" }, odds(false_accept_rate)),
      meaning + (extrapolated ? " (extrapolated)." : "."),
    );
  return h(
    "section",
    { className: "card stack" },
    h("h2", {}, "Error rate in force"),
    figure(identify, "at most, a stranger is taken for someone enrolled"),
    figure(verify, "at most, a stranger passes as one claimed person"),
    h(
      "small",
      {},
      `Model: ${model}, ${calibrated_to_site ? "calibrated to this site" : "with a safety margin for this site"}.`,
    ),
  );
}

/** @param {Visit} visit */
export async function doors({ signal }) {
  const recent = logList(() => "events?", "events", decisionRow, 5);
  /** @type {[{doors: Door[]}, Status, void]} */
  const [{ doors }, status] = await Promise.all([call("doors"), call("status"), recent.reload()]);
  const none = h(
    "section",
    { className: "card stack" },
    h("h2", {}, "No door is set up"),
    h(
      "p",
      {},
      status.liveness
        ? "Start the server with --config or --camera."
        : "This model cannot tell a person from a photo. Run “likeness models get standard” before you enrol anyone, and start the server again.",
    ),
  );
  return [
    heading("Doors", "Watch them, open one by hand, or turn a screen into a kiosk."),
    box(
      "columns",
      box("stack", ...doors.map((door) => doorCard(door, signal)), doors.length === 0 && none),
      box(
        "stack",
        rates(status),
        h(
          "section",
          { className: "card stack" },
          box("row", h("h2", { className: "grow" }, "Latest"), keepLive(recent, signal)),
          recent.element,
        ),
      ),
    ),
  ];
}
