import { ApiError, call, path } from "./api.js";
import { isDark, isLive, snapshot, startCamera } from "./camera.js";
import { box, button, field, fill, form, h, heading, notice, repeat } from "./dom.js";
import { dropZone, PhotoCard } from "./photos.js";
import { advice, count } from "./words.js";

/**
 * What the person should do; empty if nothing.
 * @param {HTMLVideoElement} video
 */
async function hint(video) {
  if (!isLive(video)) return "The camera has stopped.";
  /** @type {Detection} */
  const {
    width,
    height,
    faces: [face],
  } = await call("detect?main_face=true", { method: "POST", body: snapshot(video, 640) });
  if ((!face || face.flaw) && isDark(video)) return "Too dark. Turn on a light.";
  if (!face) return "No face in view.";
  if (face.contested) return "One person at a time.";
  if (face.flaw) return advice(face.flaw);
  return face.box[2] < Math.min(width, height) / 8 ? advice("too_small") : "";
}

/**
 * @param {AbortSignal} left
 * @param {(file: File) => void} take
 */
function webcam(left, take) {
  const panel = box("webcam");
  const outcome = notice();
  let taken = 0;
  const start = button("Use the camera", async () => {
    const video = h("video", { className: "mirrored", ariaLabel: "The camera's picture" });
    const stopped = new AbortController();
    const signal = AbortSignal.any([left, stopped.signal]);
    try {
      await startCamera(video, signal);
    } catch (error) {
      return outcome.fail(error);
    }
    const tip = h("p", { className: "hint", role: "status" }, "Looking…");
    const shoot = button(
      "Take photo",
      () => take(new File([snapshot(video, 1920)], `camera photo ${++taken}`)),
      "primary",
    );
    const stop = button("Stop the camera", () => {
      stopped.abort();
      rest();
      start.focus();
    });
    fill(panel, box("screen", video, tip), box("row", shoot, stop));
    shoot.focus();
    repeat(250, signal, async () => {
      const text = await hint(video).catch((error) => error.message);
      const words = text || "Good. Take the photo.";
      if (tip.textContent !== words)
        Object.assign(tip, { textContent: words, className: text ? "hint" : "hint good" });
    });
  });
  const rest = () => {
    outcome.say("");
    fill(panel, box("drop still", h("strong", {}, "Take a photo"), start, outcome.element));
  };
  rest();
  return panel;
}

/** The refusals that an operator may overrule: the advice, and the button's words. */
const overrulable = new Map([
  [
    "poor_image",
    [
      "A poor photo lets strangers match more often, so use a better one if you can.",
      "It is the only photo: enrol it",
    ],
  ],
  [
    "wrong_person",
    [
      "Check the name and the photos. If two people share a name, tell them apart in it.",
      "It is the same person: enrol it",
    ],
  ],
  [
    "duplicate_person",
    ["To give them more photos, find them under People.", "They are twins: enrol anyway"],
  ],
]);

/** @param {Visit} visit */
export async function enrol({ session, target, signal }) {
  /** @type {Person | null} */
  const known = target ? await call(path`people/${target}`) : null;
  /** @type {Set<PhotoCard>} */
  const cards = new Set();
  const shelf = box("photos");
  const outcome = notice();
  const change = () => outcome.say("");
  const name = h("input", {
    autocomplete: "off",
    maxLength: 200,
    value: known?.person ?? "",
    readOnly: !!known,
    oninput: change,
  });

  /** @param {PhotoCard} card */
  const remove = (card) => {
    cards.delete(card);
    card.element.remove();
    change();
  };
  /** @param {File} file */
  const take = (file) => {
    /** @type {PhotoCard} */
    const card = new PhotoCard(file, session, { change, remove: () => remove(card) });
    cards.add(card);
    shelf.append(card.element);
    change();
  };

  /** @param {boolean} force */
  async function submit(force) {
    const chosen = [...cards];
    await Promise.all(chosen.map((card) => card.ready));
    if (!name.value.trim()) {
      name.focus();
      return outcome.say("bad", "Give the person's name.");
    }
    if (chosen.length === 0) return outcome.say("bad", "Take or add a photo first.");
    if (chosen.some((card) => !card.face))
      return outcome.say("bad", "Choose a face in each photo, or remove the photo.");
    const body = new FormData();
    for (const card of chosen) body.append("photo", card.file);
    body.set("face", chosen.map((card) => card.face).join());
    body.set("force", String(force));
    if (!known) body.set("name", name.value);
    try {
      /** @type {Person} */
      const person = await call(known ? path`people/${known.id}/samples` : "people", {
        method: "POST",
        body,
      });
      chosen.forEach(remove);
      if (!known) name.value = "";
      outcome.say("good", `${person.person} is enrolled, with ${count(person.samples, "photo")}.`);
    } catch (error) {
      const [help, insist] = (error instanceof ApiError && overrulable.get(error.code)) || [];
      if (!(error instanceof Error && insist)) return outcome.fail(error);
      const cause = error.message.replace(/ \(score -?\d.*$/, ".");
      outcome.say(
        "warn",
        h("p", {}, `Nothing was enrolled: ${cause}`),
        h("p", {}, help),
        button(insist, () => submit(true)),
      );
    }
  }

  return [
    heading(
      known ? "Add photos" : "Enrol",
      "One clear photo is enough. Enrol only people who have agreed to it.",
    ),
    box(
      "card stack",
      box("pair", webcam(signal, take), box("beside", shelf, dropZone("Add photos", true, take))),
      form(
        "row bottom",
        button("Enrol", () => submit(false), "primary"),
        field("Name", name),
      ),
      outcome.element,
    ),
  ];
}
