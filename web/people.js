import { call, download, path } from "./api.js";
import {
  ask,
  box,
  button,
  dialog,
  field,
  fill,
  form,
  h,
  heading,
  latest,
  notice,
  paint,
  pause,
  tag,
} from "./dom.js";
import { count, when } from "./words.js";

/** @param {Person} person */
const facts = ({ samples, staff_id, badge, valid_until, doors }) =>
  [
    count(samples, "photo"),
    staff_id && `staff id ${staff_id}`,
    badge && `badge ${badge}`,
    valid_until && `until ${valid_until}`,
    doors && `only at ${doors.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");

/**
 * Opens the dialog of one person. Settles as it closes.
 * @param {string} id
 */
async function edit(id) {
  const route = path`people/${id}`;
  /** @type {PersonInFull} */
  let person = await call(route);
  const outcome = notice();
  const title = h("h2");
  const about = h("p", { className: "muted" });
  const faces = box("faces");
  const name = h("input", { value: person.person, maxLength: 200, autocomplete: "off" });

  /**
   * @param {string} address
   * @param {import("./api.js").Options} options
   * @param {string} done
   */
  async function apply(address, options, done) {
    try {
      await call(address, options);
      person = await call(route);
      show();
      outcome.say("good", done);
    } catch (error) {
      outcome.fail(error);
    }
  }
  const suspend = button("", () =>
    apply(
      route,
      { method: "PATCH", json: { suspended: !person.suspended } },
      person.suspended ? "The suspension is over." : "Suspended. No door will open for them.",
    ),
  );
  const rename = button("Rename", () =>
    apply(route, { method: "PATCH", json: { name: name.value } }, "Renamed."),
  );
  const remove = button(
    "Remove",
    async () => {
      if (
        !(await ask(
          `Remove ${person.person}?`,
          "Their name and photos are erased for good, and their past entries in the log become anonymous. To keep those, suspend them.",
          "Remove and erase",
        ))
      )
        return;
      await call(route, { method: "DELETE" }).then(() => sheet.close(), outcome.fail);
    },
    "danger",
  );

  function show() {
    fill(title, person.person, person.suspended && tag("Suspended", "bad"));
    about.textContent = facts(person);
    suspend.textContent = person.suspended ? "End the suspension" : "Suspend";
    fill(
      faces,
      ...person.enrolments.map((sample, i) => {
        const image = h("img", { alt: `Photo ${i + 1}, enrolled on ${when(sample.enrolled_at)}` });
        download(path`samples/${sample.id}`).then(
          (blob) => paint(image, blob),
          (error) => image.replaceWith(h("p", {}, error.message)),
        );
        return box(
          "stack tight",
          image,
          button(
            `Erase photo ${i + 1}`,
            async () => {
              if (await ask("Erase this photo?", "It cannot be brought back.", "Erase"))
                await apply(
                  path`samples/${sample.id}`,
                  { method: "DELETE" },
                  "The photo is erased.",
                );
            },
            "quiet",
          ),
        );
      }),
    );
  }

  show();
  const sheet = dialog(
    person.person,
    box(
      "row",
      title,
      button("Close", () => sheet.close(), "quiet"),
    ),
    about,
    faces,
    form("row bottom", rename, field("Name", name)),
    box(
      "row wrap",
      h("a", { className: "button", href: path`#/enrol/${id}` }, "Add photos"),
      suspend,
      remove,
    ),
    outcome.element,
  );
  await new Promise((resolve) => sheet.addEventListener("close", resolve));
}

export async function people() {
  const pageSize = 50;
  const search = h("input", {
    type: "search",
    placeholder: "Name, staff id or badge",
    async oninput() {
      const typed = search.value;
      await pause(150);
      if (search.value === typed) load();
    },
  });
  const list = h("ul", { className: "list" });
  const total = h("p", { className: "muted", role: "status" });
  const outcome = notice();
  const more = button("Show more", () => load(list.childElementCount));
  const next = latest();

  /** @param {Person} person */
  function row(person) {
    const open = button(
      "",
      async () => {
        await edit(person.id).catch(outcome.fail);
        await load(0, Math.max(list.childElementCount, pageSize));
        (document.getElementById(person.id) ?? search).focus();
      },
      "entry",
    );
    open.id = person.id;
    fill(
      open,
      h("span", { className: "initial", ariaHidden: "true" }, [...person.person][0]),
      h(
        "span",
        { className: "grow" },
        h("strong", {}, person.person),
        h("small", {}, facts(person)),
      ),
      person.suspended && tag("Suspended", "bad"),
    );
    return h("li", {}, open);
  }

  async function load(offset = 0, limit = pageSize) {
    const text = search.value.trim();
    try {
      /** @type {{people: Person[], total: number}} */
      const page = await call(
        path`people?search=${text}&offset=${offset}&limit=${Math.min(limit, 1000)}`,
        { signal: next() },
      );
      if (offset === 0) fill(list);
      list.append(...page.people.map(row));
      more.hidden = list.childElementCount >= page.total;
      if (page.total > 0) fill(total, count(page.total, "person", "people"));
      else if (text) fill(total, "Nobody matches.");
      else fill(total, "Nobody is enrolled yet. ", h("a", { href: "#/enrol" }, "Enrol someone"));
      outcome.say("");
    } catch (error) {
      outcome.fail(error);
    }
  }

  await load();
  return [
    heading("People", "Changes are in force at every door at once."),
    box("card stack", field("Search", search), outcome.element, total, list, more),
  ];
}
