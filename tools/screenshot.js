// Makes docs/page.jpg, with the two public-domain portraits: node tools/screenshot.js CHROMIUM

import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { hopper, Site } from "../src/testing/server.js";

test("screenshot", async (t) => {
  const site = await new Site(t).start();
  const browser = await chromium.launch({ executablePath: process.argv[2] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1100, height: 720 } });
  await page.goto(site.link);
  await page.getByRole("link", { name: "Compare", exact: true }).last().click();
  await page.getByLabel("First photo").setInputFiles(hopper);
  await page.getByLabel("Second photo").setInputFiles(site.couple());
  await page.getByRole("button", { name: "Face 1 of 2" }).click();
  await page.getByText("Score").waitFor();
  await page.screenshot({ path: join(import.meta.dirname, "../docs/page.jpg"), fullPage: true });
});
