// Floods, limits, slow clients and stopping.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { describe, test } from "node:test";
import { astronaut, eventually, ffmpeg, hopper, Site } from "../testing/server.js";

const photo = readFileSync(hopper);

/** A raw connection, whose `answer` settles with all that it got once it closes. */
async function connect(site, head = "") {
  const socket = net.connect(site.port, "127.0.0.1");
  await once(socket, "connect");
  let text = "";
  socket
    .on("data", (data) => {
      text += data;
    })
    .on("error", () => {});
  socket.write(head);
  return Object.assign(socket, {
    answer: new Promise((resolve) => socket.on("close", () => resolve(text))),
  });
}

const head = (site, request, length) =>
  `${request} HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: ${site.admin}\r\nContent-Length: ${length}\r\n\r\n`;

describe("under load", { concurrency: true }, () => {
  test("a flood is shed with Retry-After, other work goes on, and it recovers", async (t) => {
    const site = await Site.serve(t, "--queue", "4", "--threads", "1");
    await site.ok("POST /v1/people?name=Grace", photo);
    const flood = Promise.all(
      Array.from({ length: 100 }, () => site.ask("POST /v1/identify", photo)),
    );
    await site.ok("PATCH /v1/people/Grace", { badge: "1" });
    const answers = Object.groupBy(await flood, ({ status }) => status);
    assert.deepEqual(Object.keys(answers), ["200", "503"]);
    for (const { body } of answers[200]) assert.equal(body.faces[0].person, "Grace");
    for (const { headers } of answers[503]) assert.equal(headers.get("retry-after"), "1");
    await site.ok("POST /v1/identify", photo);
    assert.match(
      String(await site.ok("GET /metrics")),
      /likeness_queued_requests\{lane="faces"\} 0/,
    );
  });

  test("a body or a photo past its limit is refused", async (t) => {
    const site = await Site.serve(t, "--max-upload", "1", "--max-megapixels", "1");
    const unsent = await connect(site, head(site, "POST /v1/identify", 2e9));
    assert.match(await unsent.answer, /^HTTP\/1.1 413.*Connection: close.*limit of 1 MB/s);
    const big = new Uint8Array(3e6);
    for (const body of [big, new Blob([big]).stream()])
      assert.equal(await site.refusal("POST /v1/identify", body), "413 request_too_large");
    ffmpeg("-i", hopper, "-vf", "scale=1100:1000", site.path("large.jpg"));
    assert.equal(
      await site.refusal("POST /v1/detect", readFileSync(site.path("large.jpg"))),
      "413 image_too_large",
    );

    // A body that is left unread is never taken for the next request.
    const hidden = head(site, "GET /v1/status", 0);
    const smuggler = await connect(site, head(site, "GET /healthz", hidden.length) + hidden);
    assert.equal((await smuggler.answer).match(/HTTP\/1.1/g).length, 1);
  });

  test("clients that drip are cut off", async (t) => {
    const site = await Site.serve(t);
    const slow = [
      await connect(site, "GET /healthz HTTP/1.1\r\nX-Slow: "),
      await connect(site, head(site, "POST /v1/identify", 1e5)),
    ];
    const drip = setInterval(() => slow.map((socket) => socket.write("a")), 500);
    t.after(() => clearInterval(drip));
    await eventually(() => slow.every((socket) => socket.closed));
    await site.ok("GET /healthz");
  });

  test("silent clients give way to one that speaks", async (t) => {
    const site = await Site.serve(t);
    const silent = await Array.fromAsync({ length: 600 }, () => connect(site));
    await site.ok("GET /healthz");
    assert.ok(!silent.at(-1).closed, "the answer waited until their patience ran out");
    for (const socket of silent) socket.destroy();
  });

  test("SIGTERM finishes what was accepted, and accepts no more", async (t) => {
    const site = await Site.serve(t, "--threads", "1");
    const stream = await site.follow("/v1/events/stream");
    const idle = await connect(site);
    const upload = await connect(site, head(site, "POST /v1/people?name=Grace", photo.length));
    const queued = await Array.fromAsync({ length: 12 }, async () => {
      const bytes = readFileSync(astronaut);
      const socket = await connect(site, head(site, "POST /v1/identify", bytes.length));
      socket.write(bytes);
      return socket;
    });
    const status = site.stop();
    await Promise.all([stream.ended, idle.answer]);
    await assert.rejects(connect(site), { code: "ECONNREFUSED" });
    upload.write(photo);
    assert.match(await upload.answer, /^HTTP\/1.1 201/);
    for (const socket of queued) assert.match(await socket.answer, /^HTTP\/1.1 200/);
    assert.equal(await status, 0);
    assert.equal(site.run("people", "list")[0].person, "Grace");
  });
});
