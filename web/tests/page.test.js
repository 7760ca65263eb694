// The page in headless Chromium, whose camera plays real video. Screenshots go to $SCREENSHOTS.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import {
  eventually,
  ffmpeg,
  hopper,
  hostileNames,
  requireShared,
  Site,
  shared,
  skipAll,
} from "../../src/testing/server.js";

requireShared();
const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  )
  .find(existsSync);
if (!executablePath) skipAll("it needs Chromium on the PATH");

const clip = (name) => shared(`videos/${name}.mkv`);
const phone = {
  viewport: { width: 360, height: 740 },
  isMobile: true,
  hasTouch: true,
  colorScheme: "dark",
};

/** A page that fails the test on any script error, blocked content, or request to elsewhere. */
async function browse(t, site, { camera, filter = "null", ...device } = {}) {
  const args = ["--disable-gpu", "--disable-quic"];
  if (camera) {
    const video = site.path(`${crypto.randomUUID()}.y4m`);
    ffmpeg("-i", clip(camera), "-t", "2", "-r", "10", "-vf", filter, "-pix_fmt", "yuv420p", video);
    args.push(
      "--use-fake-ui-for-media-stream",
      "--use-fake-device-for-media-stream",
      `--use-file-for-fake-video-capture=${video}`,
    );
  }
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage({ viewport: { width: 1200, height: 860 }, ...device });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) =>
      /^(blob:|data:)/.test(request.url()) ||
      request.url().startsWith(site.address) ||
      faults.push(request.url()),
  );
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  return Object.assign(page, {
    press: (name) => page.getByRole("button", { name, exact: true }).last().click(),
    visit: (name) => page.getByRole("link", { name, exact: true }).last().click(),
    shows: (text) => page.getByText(text).first().waitFor(),
    async signIn(key) {
      await page.goto(site.address);
      await page.getByLabel("Key").fill(key);
      await page.keyboard.press("Enter");
    },
    /** It fits the screen, and breaks no rule of accessibility. */
    async inspect(name) {
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      assert.ok(
        await page.evaluate(`document.documentElement.scrollWidth <= ${page.viewportSize().width}`),
        name,
      );
      await page.evaluate(`window.axe ?? (() => {${axe.source}})(); 0`);
      const { violations } = await page.evaluate("axe.run({preload: false})");
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${name}: ${id} ${nodes[0].html}`),
        [],
      );
    },
  });
}

test("from the first link: enrol by webcam, pass the kiosk, be suspended, and read why", async (t) => {
  const site = await new Site(t).start();
  const page = await browse(t, site, { camera: "yes" });
  await page.goto(site.link);
  await page.shows("1 time in 1,000");
  assert.doesNotMatch(page.url(), /link/);

  await page.visit("Enrol");
  await page.press("Use the camera");
  await page.shows("Good. Take the photo.");
  await eventually(async () => {
    await page.press("Take photo");
    const caption = page.locator(".photo p:is(.good, .warn, .bad)");
    return (
      (await caption.textContent()) === "A good face." || page.locator(".photo .quiet").click()
    );
  });
  await page.getByLabel("Name").fill("Ann");
  await page.inspect("enrol");
  await page.keyboard.press("Enter");
  await page.shows("Ann is enrolled, with 1 photo.");

  await page.visit("Doors");
  await page.visit("Kiosk");
  await page.locator(".kiosk.granted").getByText("Welcome, Ann").waitFor();
  await page.inspect("kiosk-granted");
  await page.visit("Leave");
  await page.press("Open the door");
  await page.press("Open");
  await page.shows("Opened with the key “owner”");
  await page.inspect("doors");

  await page.visit("People");
  await page.getByRole("button", { name: "Ann" }).click();
  await page.press("Suspend");
  await page.shows("No door will open for them");
  await page.inspect("person");
  await page.keyboard.press("Escape");
  await page.visit("Doors");
  // The door has forgotten the last face once it has no picture.
  await page.waitForResponse((response) => response.url().endsWith("/view") && !response.ok());
  await page.visit("Kiosk");
  await page.locator(".kiosk.denied").getByText("ask at reception").waitFor();
  await page.inspect("kiosk-denied");
  await page.visit("Leave");
  await page.visit("Log");
  await page.getByLabel("Result").selectOption("Refused");
  await page.shows("Suspended · door");
  await page.getByLabel("Result").selectOption("All");
  await page.shows("Recognised · door");
  await page.inspect("log");
  assert.equal(site.run("keys", "list").length, 2);

  await page.press("Sign out");
  await page.press("Sign out");
  await page.getByLabel("Key").fill("wrong");
  await page.press("Sign in");
  await page.shows("The key is wrong");
  await page.inspect("sign-in");
  assert.deepEqual(site.run("keys", "list"), []);
});

test("the webcam's hints say what to do", async (t) => {
  const site = await Site.serve(t);
  for (const [filter, hint] of [
    ["lutyuv=y=16+val/12", "Too dark"],
    ["scale=iw/2:ih/2,pad=640:480:160:120:gray", "Come closer"],
  ]) {
    const page = await browse(t, site, { camera: "again", filter });
    await page.signIn(site.admin);
    await page.visit("Enrol");
    await page.press("Use the camera");
    await page.shows(hint);
    await page.close();
  }
});

test("on a phone: choose among faces, compare, and keep hostile names as text", async (t) => {
  const site = await Site.serve(t);
  const page = await browse(t, site, phone);
  await page.signIn(site.admin);
  await page.shows("Error rate in force");
  await page.inspect("phone-doors");
  await page.visit("Enrol");
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.fromBase64(bytes)], "<b>.png"));
    return transfer;
  }, readFileSync(site.couple()).toBase64());
  await page.getByText("Add photos").dispatchEvent("drop", { dataTransfer });
  await page.getByLabel("Name").fill(hostileNames[0]);
  await page.press("Enrol");
  await page.shows("Choose a face in each photo");
  const left =
    site.run("detect", site.path("couple.png"))[0].faces.findIndex(({ box }) => box[0] < 256) + 1;
  await page.press(`Face ${left} of 2`);
  await page.inspect("phone-enrol");
  await page.press("Enrol");
  await page.shows(`${hostileNames[0]} is enrolled`);
  assert.equal(site.run("identify", hopper)[0].faces[0].person, hostileNames[0]);

  await page.locator("input[type=file]").setInputFiles(hopper);
  await page.getByLabel("Name").fill("Twin");
  await page.press("Enrol");
  await page.shows(`looks like '${hostileNames[0]}', who is already enrolled.`);
  await page.press("They are twins: enrol anyway");
  await page.shows("Twin is enrolled");

  // Chromium cannot show a TIFF, so its faces come from the server.
  ffmpeg("-i", site.path("couple.png"), site.path("couple.tiff"));
  await page.visit("Compare");
  await page.getByLabel("First photo").setInputFiles(hopper);
  await page.getByLabel("Second photo").setInputFiles(site.path("couple.tiff"));
  await page.press(`Face ${3 - left} of 2`);
  await page.shows("No match");
  await page.press(`Face ${left} of 2`);
  await page.shows("at most 1 time in 10,000");
  await page.inspect("phone-compare");

  for (const [badge, name] of hostileNames.slice(1).entries())
    await site.ok("POST /v1/people", { name, badge });
  await page.visit("People");
  for (const name of hostileNames) await page.shows(name);
  await page.inspect("phone-people");
  await page.visit("Log");
  await page.visit("Changes");
  for (const name of hostileNames) await page.shows(name);
  assert.equal(await page.locator("main img").count(), 0);
  assert.equal(await page.title(), "Log · Likeness");
});

test("by keyboard alone: search, rename and remove", async (t) => {
  const site = await Site.serve(t);
  for (let badge = 0; badge < 60; badge++)
    await site.ok("POST /v1/people", { name: `Guest ${badge}`, badge });
  site.run("enroll", "Grâce", hopper);
  const page = await browse(t, site);
  const reach = (name) =>
    eventually(async () => {
      await page.keyboard.press("Tab");
      return page.evaluate(
        (text) =>
          document.activeElement !== document.body &&
          (document.activeElement.labels?.[0] ?? document.activeElement).textContent.includes(text),
        name,
      );
    });
  const choose = async (name) => {
    await reach(name);
    await page.keyboard.press("Enter");
  };
  await page.signIn(site.admin);
  await page.shows("Error rate in force");
  await choose("People");
  await page.shows("61 people");
  await page.getByRole("button", { name: "Show more" }).press("Enter");
  await page.shows("Guest 9");
  await page.inspect("people");
  await reach("Search");
  await page.keyboard.type("grace");
  await page.shows("1 person");
  await choose("Grâce");
  await page.getByRole("dialog").waitFor();
  await reach("Name");
  await page.keyboard.type("Grace Hopper\n");
  await page.shows("Renamed.");
  await choose("Remove");
  await choose("Remove and erase");
  await page.shows("Nobody matches.");
  assert.deepEqual(
    site.run("audit", "--limit", "2").map(({ action }) => action),
    ["rename", "remove_person"],
  );
});

test("a tablet's link gives a kiosk on the server's camera, and nothing else", async (t) => {
  const site = new Site(t).withKeys();
  ffmpeg(
    "-f",
    "lavfi",
    "-i",
    "color=teal:s=320x240:r=10:d=3600",
    "-frames:v",
    "1",
    site.path("still.mp4"),
  );
  ffmpeg(
    "-stream_loop",
    "50000",
    "-i",
    site.path("still.mp4"),
    "-c",
    "copy",
    site.path("empty.mp4"),
  );
  const options = ["--door", hostileNames[0], "--camera", "empty.mp4"];
  await site.start(...options);
  await site.ok("POST /v1/people", { name: hostileNames[1], badge: "42" });
  const page = await browse(t, site, phone);
  await page.signIn(site.admin);
  await page.press("Link for a tablet");
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.evaluate("localStorage.clear()");
  await page.goto(link);
  await page.getByRole("img", { name: `The camera at ${hostileNames[0]}` }).waitFor();
  await page.shows("Look at the camera");
  await page.inspect("phone-kiosk");
  await page.evaluate("location.hash = '#/people'");
  await page.shows("Look at the camera");
  assert.equal(await page.getByRole("link").count(), 0);

  await site.stop();
  await page.shows("Not connected");
  await site.start("--port", String(site.port), ...options);
  await page.shows("Look at the camera");
  await page.keyboard.type("42\n");
  await page.shows(`Welcome, ${hostileNames[1]}`);
});
