import { call, isError } from "./api.js";
import { box, fill, h, heading, latest, notice } from "./dom.js";
import { dropZone, PhotoCard } from "./photos.js";
import { odds } from "./words.js";

/** @param {Verification} result */
function inWords({ match, score, threshold, false_accept_rate }) {
  return [
    h("h2", {}, match ? "The same person" : "No match"),
    h(
      "p",
      {},
      match
        ? `Two different people pass this check at most ${odds(false_accept_rate)}. Twins and close relatives pass more often.`
        : "The faces are not alike enough to be called one person. A very old or poor photo of the same person can end this way too.",
    ),
    score !== null &&
      h("small", {}, `Score ${score.toFixed(2)}; a match needs ${threshold.toFixed(2)}.`),
  ];
}

/** @param {Visit} visit */
export async function compare({ session }) {
  /** @type {Map<string, PhotoCard>} By the API's name for it. */
  const cards = new Map();
  const outcome = notice();
  const next = latest();

  async function change() {
    const signal = next();
    outcome.say("");
    const [reference, photo] = [cards.get("reference"), cards.get("photo")];
    if (!reference?.face || !photo?.face) return;
    const body = new FormData();
    body.set("reference", reference.file);
    body.set("reference_face", String(reference.face));
    body.set("photo", photo.file);
    body.set("face", String(photo.face));
    try {
      /** @type {Verification} */
      const result = await call("verify", { method: "POST", body, signal });
      outcome.say(result.match ? "good" : "bad", ...inWords(result));
    } catch (error) {
      if (!isError(error, "poor_image")) return outcome.fail(error);
      outcome.say(
        "warn",
        "Both photos are poor, and poor photos of strangers look alike. Replace one of them.",
      );
    }
  }

  /**
   * @param {string} name
   * @param {string} label
   */
  function slot(name, label) {
    const remove = () => {
      cards.delete(name);
      fill(place, zone);
      zone.focus();
      change();
    };
    const zone = dropZone(label, false, (file) => {
      const card = new PhotoCard(file, session, { change, remove });
      cards.set(name, card);
      fill(place, card.element);
    });
    const place = box("slot", zone);
    return place;
  }

  return [
    heading("Compare", "Do two photos show the same person? Neither is kept."),
    box(
      "card stack",
      box("pair", slot("reference", "First photo"), slot("photo", "Second photo")),
      outcome.element,
    ),
  ];
}
