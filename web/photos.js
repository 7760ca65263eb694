// Taking photos in, and choosing a face in each.

import { call } from "./api.js";
import { box, button, h, paint, sentence } from "./dom.js";
import { problem } from "./words.js";

/**
 * A place to drop photos, or to press and choose them.
 * @param {string} label
 * @param {boolean} multiple
 * @param {(file: File) => void} take
 */
export function dropZone(label, multiple, take) {
  const input = h("input", {
    type: "file",
    accept: "image/*,.heic,.heif",
    multiple,
    className: "unseen",
  });
  const zone = h(
    "label",
    { className: "drop" },
    input,
    h("strong", {}, label),
    h("span", {}, "Drop here, or press to choose"),
  );
  /** @param {FileList | null | undefined} files */
  const takeAll = (files) => {
    for (const file of [...(files ?? [])].slice(0, multiple ? undefined : 1)) take(file);
  };
  input.onchange = () => {
    takeAll(input.files);
    input.value = "";
  };
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    takeAll(event.dataTransfer?.files);
  };
  return zone;
}

/** A photo with its faces marked. Among several, none is chosen until the user does so. */
export class PhotoCard {
  /** From 1, as the API counts; 0 for none. */
  face = 0;
  #image = h("img", { alt: "" });
  #frame = box("frame", this.#image);
  #caption = h("p", { role: "status" }, "Looking for faces…");

  /**
   * @param {File} file
   * @param {Session} session
   * @param {{change: () => void, remove: () => void}} hooks
   */
  constructor(file, session, { change, remove }) {
    this.file = file;
    this.change = change;
    const removal = Object.assign(button("Remove", remove, "quiet"), {
      ariaLabel: `Remove ${file.name}`,
    });
    this.element = box("photo", box("mat", this.#frame), box("row", this.#caption, removal));
    this.ready = this.#load(session).catch((error) => this.#say("bad", sentence(error.message)));
  }

  /** @param {Session} session */
  async #load(session) {
    const shown = await paint(this.#image, this.file);
    this.#image.hidden = !shown;
    const body = new FormData();
    body.set("photo", this.file);
    // For a format that the browser cannot show, such as HEIC.
    body.set("crops", String(!shown && session.role === "admin"));
    /** @type {Detection} */
    const { width, height, faces } = await call("detect", { method: "POST", body });
    this.#frame.style.setProperty("--shape", String(width / height));
    const marks = faces.map((face, i) => {
      const [left, top, wide, high] = face.box.map(
        (side, axis) => `${(100 * side) / (axis % 2 ? height : width)}%`,
      );
      const mark = button(
        "",
        () => {
          for (const other of marks) other.ariaPressed = String(other === mark);
          this.face = i + 1;
          this.#say(
            face.flaw ? "warn" : "good",
            face.flaw ? `${problem(face.flaw)}.` : "A good face.",
          );
          this.change();
        },
        "mark",
      );
      Object.assign(mark, { ariaLabel: `Face ${i + 1} of ${faces.length}`, ariaPressed: "false" });
      Object.assign(mark.style, { left, top, width: wide, height: high });
      if (face.crop) mark.style.backgroundImage = `url(data:image/jpeg;base64,${face.crop})`;
      return mark;
    });
    this.#frame.append(...marks);
    if (marks.length === 0) this.#say("bad", "No face was found. Use another photo.");
    else if (marks.length > 1)
      this.#say("warn", `${marks.length} faces. Press the one that you mean.`);
    else marks[0]?.click();
  }

  /**
   * @param {string} tone
   * @param {string} text
   */
  #say(tone, text) {
    Object.assign(this.#caption, { className: tone, textContent: text });
  }
}
