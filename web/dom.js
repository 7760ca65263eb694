// Builds elements. Text only ever becomes a text node, and the server's policy forbids the rest.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const box = (className, ...children) => h("div", { className }, ...children);

/**
 * @param {string} text
 * @param {string} tone
 */
export const tag = (text, tone = "") => h("span", { className: `tag ${tone}` }, text);

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) =>
  h("label", { className: "field" }, h("span", {}, label), control);

/**
 * @param {string} title
 * @param {string} about
 */
export const heading = (title, about) =>
  h("header", {}, h("h1", { tabIndex: -1 }, title), h("p", {}, about));

/** A place for an outcome, which screen readers announce. */
export function notice() {
  const element = h("div", { className: "notice", role: "status" });
  /**
   * @param {string} tone
   * @param {Child[]} children
   */
  const say = (tone, ...children) => {
    element.className = `notice ${tone}`;
    fill(element, ...children);
    if (tone) element.scrollIntoView({ block: "nearest" });
  };
  /** @param {unknown} error */
  const fail = (error) => {
    if (error instanceof Error && error.name !== "AbortError") say("bad", sentence(error.message));
  };
  return { element, say, fail };
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * A button that takes no second press while its action runs.
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} className
 */
export function button(label, action, className = "") {
  const element = h("button", { type: "button", className }, label);
  element.onclick = async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

/**
 * A form in which Enter presses `submit`.
 * @param {string} className
 * @param {HTMLButtonElement} submit
 * @param {Child[]} children
 */
export function form(className, submit, ...children) {
  submit.type = "submit";
  return h(
    "form",
    { className, noValidate: true, onsubmit: (event) => event.preventDefault() },
    ...children,
    submit,
  );
}

/**
 * Opens a modal dialog, which is gone once it closes.
 * @param {string} label
 * @param {Child[]} children
 */
export function dialog(label, ...children) {
  const element = h("dialog", { ariaLabel: label }, ...children);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * @param {string} question
 * @param {string} consequence
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
export function ask(question, consequence, yes) {
  const element = dialog(
    question,
    h("h2", {}, question),
    h("p", {}, consequence),
    box(
      "row end",
      button("Cancel", () => element.close()),
      button(yes, () => element.close("yes"), "danger"),
    ),
  );
  return new Promise((resolve) =>
    element.addEventListener("close", () => resolve(element.returnValue === "yes")),
  );
}

/**
 * Shows `blob` in `image`. False if the browser cannot.
 * @param {HTMLImageElement} image
 * @param {Blob} blob
 */
export async function paint(image, blob) {
  const address = URL.createObjectURL(blob);
  image.src = address;
  const shown = await image.decode().then(
    () => true,
    () => false,
  );
  URL.revokeObjectURL(address);
  return shown;
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Runs `step` again and again, at most once in `milliseconds`, until `signal` fires.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} step
 */
export async function repeat(milliseconds, signal, step) {
  while (!signal.aborted) await Promise.all([step(), pause(milliseconds)]);
}

/** Gives signals, of which each ends the one before, so that a slow answer never wins. */
export function latest() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
