// A full screen for the person at a door.

import { call, claim, follow, isError, path } from "./api.js";
import { isLive, snapshot, startCamera } from "./camera.js";
import { box, button, h, pause, repeat } from "./dom.js";
import { doorView, kioskLink } from "./doors.js";
import { advice } from "./words.js";

/**
 * Only a key that is bound to the door may send it frames and badges, so an admin's browser gets one.
 * @param {Session} session
 * @param {string} door
 */
async function doorKey(session, door) {
  if (session.door === door) return undefined;
  const item = `door ${door}`;
  const kept = localStorage.getItem(item);
  const works =
    kept &&
    (await call("session", { key: kept }).catch((error) => {
      if (!isError(error, "key_needed")) throw error;
    }));
  if (kept && works) return kept;
  const { key } = await claim((await kioskLink(door)).link);
  localStorage.setItem(item, key);
  return key;
}

/**
 * Sends the browser's camera to the door, and opens it again if it stops.
 * @param {(frame: Blob) => Promise<unknown>} sendFrame
 * @param {AbortSignal} signal
 * @param {(trouble: string) => void} onState
 */
function ownCamera(sendFrame, signal, onState) {
  const video = h("video", { className: "mirrored", ariaLabel: "The camera's picture" });
  let shown = -1;
  repeat(90, signal, async () => {
    try {
      if (!isLive(video)) await startCamera(video, signal);
      // A frozen picture must not stand for someone who has left.
      if (video.currentTime === shown) return;
      shown = video.currentTime;
      await sendFrame(snapshot(video, 960));
      onState("");
    } catch (error) {
      onState(error instanceof Error ? error.message : "");
      await pause(1000);
    }
  });
  return video;
}

/**
 * A USB reader types a badge's number, and then Enter.
 * @param {(badge: string) => void} take
 * @param {AbortSignal} signal
 */
function readBadges(take, signal) {
  let typed = "";
  let last = 0;
  addEventListener(
    "keydown",
    (event) => {
      if (event.timeStamp - last > 3000) typed = "";
      last = event.timeStamp;
      if (/^[\w:-]$/.test(event.key)) typed += event.key;
      if (event.key !== "Enter" || !typed) return;
      event.preventDefault();
      take(typed);
      typed = "";
    },
    { signal },
  );
}

/** @param {Visit} visit */
export async function kiosk({ session, target, signal }) {
  /** @type {{doors: Door[]}} */
  const { doors } = await call("doors");
  const door = doors.find((one) => one.door === (target || session.door));
  if (!door)
    throw new Error(
      `This server runs no door called “${target || session.door}”. Check its settings.`,
    );
  const key = await doorKey(session, door.door);
  /**
   * @param {string} route
   * @param {import("./api.js").Options} options
   */
  const post = (route, options) =>
    call(path`doors/${door.door}/${route}`, { method: "POST", key, signal, ...options });

  const title = h("h1", { tabIndex: -1 });
  const detail = h("p");
  const screen = box("kiosk");
  const state = { connected: false, trouble: "", decision: /** @type {Decision | null} */ (null) };
  const prompt = {
    face: "Look at the camera",
    "badge+face": "Show your badge",
    badge: "Show your badge",
  }[door.mode];

  /** @returns {[string, string, string]} */
  function describe() {
    const { connected, trouble, decision } = state;
    if (!connected)
      return ["off", "Not connected", "The door cannot be opened from here just now."];
    if (decision?.decision === "granted")
      return [
        "granted",
        decision.person ? `✓ Welcome, ${decision.person}` : "✓ Please come in",
        "",
      ];
    if (decision) return ["denied", "✕ Not opened", advice(decision.detail ?? decision.reason)];
    return trouble ? ["off", "No picture", trouble] : ["waiting", prompt, ""];
  }
  /** @param {Partial<typeof state>} change */
  function update(change) {
    Object.assign(state, change);
    const [look, headline, more] = describe();
    screen.className = `kiosk ${look}`;
    if (title.textContent !== headline) title.textContent = headline;
    if (detail.textContent !== more) detail.textContent = more;
  }

  follow(
    path`doors/${door.door}/stream`,
    signal,
    async (decision) => {
      update({ decision });
      await pause(3000);
      if (state.decision === decision) update({ decision: null });
    },
    (connected) => update({ connected }),
  );
  readBadges(
    (badge) =>
      post("badge", { json: { badge } }).catch((error) => update({ trouble: error.message })),
    signal,
  );
  const picture = {
    remote: () =>
      ownCamera(
        (body) => post("frames", { body }),
        signal,
        (trouble) => update({ trouble }),
      ),
    server: () =>
      doorView(door.door, 100, signal, (shown) =>
        update({ trouble: shown ? "" : "The door's camera is not working." }),
      ),
    none: () => null,
  }[door.camera]();
  navigator.wakeLock?.request().then(
    (lock) => signal.addEventListener("abort", () => lock.release()),
    () => {},
  );

  update({});
  screen.append(
    box(
      "row",
      h("span", { className: "grow" }, door.door),
      document.fullscreenEnabled &&
        button("Full screen", () =>
          document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen(),
        ),
      session.role === "admin" && h("a", { className: "button", href: "#/doors" }, "Leave"),
    ),
    box("picture", picture),
    h("div", { className: "verdict", role: "status" }, title, detail),
  );
  return [screen];
}
