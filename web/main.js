// Signing in, the frame around the views, and which view the address names.

import { call, claim, isError } from "./api.js";
import { compare } from "./compare.js";
import { ask, box, button, field, fill, form, h, heading, latest, notice } from "./dom.js";
import { doors } from "./doors.js";
import { enrol } from "./enrol.js";
import { kiosk } from "./kiosk.js";
import { log } from "./log.js";
import { people } from "./people.js";

/** @type {Map<string, (visit: Visit) => Promise<HTMLElement[]>>} */
const views = new Map(Object.entries({ doors, enrol, people, compare, log, kiosk }));
const nextVisit = latest();

const brand = () => box("brand", h("img", { src: "page/icon.svg", alt: "" }), "Likeness");

/** @param {HTMLElement[]} parts */
const showAlone = (...parts) =>
  fill(document.body, h("main", { className: "entrance" }, box("card stack", brand(), ...parts)));

/** @param {unknown} [problem] */
function showSignIn(problem) {
  nextVisit();
  const outcome = notice();
  const key = h("input", { type: "password", autocomplete: "current-password" });
  const enter = button(
    "Sign in",
    async () => {
      const typed = key.value.trim();
      await call("session", { key: typed }).then(() => {
        localStorage.setItem("own key", typed);
        show();
      }, outcome.fail);
    },
    "primary",
  );
  document.title = "Sign in · Likeness";
  showAlone(
    heading("Sign in", "Open the link that the server printed at its first start, or paste a key."),
    form("stack", enter, field("Key", key)),
    outcome.element,
    h(
      "small",
      {},
      "To make a key, run this on the server:",
      h("code", {}, "likeness keys add NAME --role admin"),
    ),
  );
  outcome.fail(problem);
  key.focus();
}

async function signOut() {
  if (!(await ask("Sign out?", "To sign in again you will need a key, or a new link.", "Sign out")))
    return;
  for (const key of Object.values(localStorage))
    await call("session", { method: "DELETE", key }).catch(() => {});
  localStorage.clear();
  showSignIn();
}

/**
 * The first is where the key starts.
 * @param {Session} session
 */
function menuFor({ role, door }) {
  if (role === "admin") return ["Doors", "Enrol", "People", "Compare", "Log"];
  return door ? ["Kiosk"] : ["Compare"];
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
async function showView(session, signal) {
  const menu = menuFor(session);
  const [, asked = "", target = ""] = location.hash.split("/");
  const allowed =
    menu.some((label) => label.toLowerCase() === asked) ||
    (asked === "kiosk" && session.role === "admin");
  const name = allowed ? asked : (menu[0] ?? "").toLowerCase();
  const failure = notice();
  const content = await views
    .get(name)?.({ session, target: allowed ? decodeURIComponent(target) : "", signal })
    .catch(failure.fail);
  if (signal.aborted) return;
  const links = menu.map((label) =>
    h(
      "a",
      {
        href: `#/${label.toLowerCase()}`,
        ariaCurrent: label.toLowerCase() === name ? "page" : null,
      },
      label,
    ),
  );
  fill(
    document.body,
    !(name === "kiosk" && content) &&
      h(
        "header",
        { className: "bar" },
        brand(),
        h("nav", { ariaLabel: "Views" }, ...links),
        box("account", h("small", {}, session.name), button("Sign out", signOut, "quiet")),
      ),
    h(
      "main",
      {},
      ...(content ?? [
        heading("This view could not be shown", ""),
        failure.element,
        box("row", button("Try again", show)),
      ]),
    ),
  );
  document.title = `${menu.find((label) => label.toLowerCase() === name) ?? "Kiosk"} · Likeness`;
  document.querySelector("h1")?.focus({ preventScroll: true });
}

async function show() {
  const signal = nextVisit();
  try {
    if (location.hash.startsWith("#link=")) {
      const link = location.hash.slice("#link=".length);
      history.replaceState(null, "", location.pathname);
      // A link that is opened twice has already done its work.
      const claimed = await claim(link).catch((error) => {
        if (!localStorage.getItem("own key")) throw error;
      });
      if (claimed) localStorage.setItem("own key", claimed.key);
    }
    if (!localStorage.getItem("own key")) return showSignIn();
    await showView(await call("session", { signal }), signal);
  } catch (error) {
    if (signal.aborted) return;
    if (!isError(error, "offline")) return showSignIn(error);
    // A kiosk has nobody to press a button.
    showAlone(heading("Not connected", "The server cannot be reached. Trying again…"));
    setTimeout(() => signal.aborted || show(), 2000);
  }
}

addEventListener("hashchange", show);
addEventListener("keylost", () => {
  localStorage.removeItem("own key");
  showSignIn(new Error("This key no longer works. Sign in with another."));
});
// A photo that is dropped beside its place would take the page's.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
