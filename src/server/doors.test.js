// Doors in the server's own process.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { eventually, ffmpeg, form, requireShared, Site, shared } from "../testing/server.js";

requireShared();

const clip = (name) => shared(`videos/${name}.mkv`);

async function withAnn(t, config) {
  const site = new Site(t).withKeys();
  site.run("enroll", "Ann", "--camera", clip("again"));
  writeFileSync(
    site.path("gate.toml"),
    `on_grant = "/bin/sh -c 'echo $LIKENESS_EVENT_DOOR $LIKENESS_EVENT_REASON >> opened'"\n${config}`,
  );
  site.opened = () =>
    existsSync(site.path("opened")) ? readFileSync(site.path("opened"), "utf8") : "";
  return site.start("--config", "gate.toml");
}

function frames(site, name) {
  mkdirSync(site.path(name));
  ffmpeg("-i", clip(name), "-r", "10", "-q:v", "2", site.path(`${name}/%02d.jpg`));
  return readdirSync(site.path(name)).map((file) => readFileSync(site.path(`${name}/${file}`)));
}

test("a configured camera opens its door, and so does an admin, by hand and on record", async (t) => {
  const site = await withAnn(t, `door = "lobby"\ncamera = "${clip("yes")}"`);
  await eventually(() => site.log.includes("recording has ended") && site.opened());
  const key = site.key("tablet", "--door", "lobby");
  assert.equal(
    await site.refusal("POST /v1/doors/lobby/frames", frames(site, "yes")[0], { key }),
    "400 invalid_argument",
  );

  const stream = await site.follow("/v1/events/stream");
  const manual = await site.ok("POST /v1/doors/lobby/open");
  assert.deepEqual([manual.decision, manual.reason, manual.detail], ["granted", "manual", "boss"]);
  await eventually(() => stream.length === 1 && site.opened() === "lobby match\nlobby manual\n");
  const { events } = await site.ok("GET /v1/events?decision=granted");
  assert.deepEqual(
    events.map(({ person }) => person),
    ["Ann", null],
  );
  assert.deepEqual(stream, events.slice(1));
  assert.deepEqual(
    (await site.ok(`GET /v1/events?before=${events[1].number}`)).events,
    events.slice(0, 1),
  );

  // What is not in the log does not open the door.
  using other = new DatabaseSync(site.path("gallery.db"));
  other.exec("BEGIN IMMEDIATE");
  assert.equal(await site.refusal("POST /v1/doors/lobby/open"), "503 gallery_busy");
  // A stream outlives the expiry of every event, and carries another process's decisions.
  other.exec("DELETE FROM events; COMMIT");
  await setTimeout(1000);
  site.run("gate", "--door", "yard", "--camera", clip("walk"));
  await eventually(() => stream.at(-1).door === "yard");
  const resumed = await site.follow("/v1/events/stream", site.admin, {
    "Last-Event-ID": events[1].number,
  });
  await eventually(() => resumed[0]?.door === "yard");
  assert.equal(site.opened(), "lobby match\nlobby manual\n");
});

test("an upload opens a door only as the frames of a key that is bound to it", async (t) => {
  const site = await withAnn(
    t,
    'keep_faces = true\n[[doors]]\ndoor = "lobby"\n[[doors]]\ndoor = "lab"\nmode = "badge+face"',
  );
  const [ann, stranger] = [frames(site, "yes"), frames(site, "walk")];
  const keys = {
    lobby: site.key("lobby", "--door", "lobby"),
    lab: site.key("lab", "--door", "lab"),
  };
  await site.ok("PATCH /v1/people/Ann", { badge: "7" });
  const photo = new File([ann[3]], "ann.jpg");
  assert.equal((await site.ok("POST /v1/identify", form({ photo }))).faces[0].person, "Ann");
  assert.equal(
    (await site.ok("POST /v1/claims", form({ photo, badge: "7", door: "lobby" }))).decision,
    "granted",
  );
  assert.equal(await site.refusal("GET /v1/doors/lobby/view"), "409 camera_unavailable");

  const streams = {
    lobby: await site.follow("/v1/doors/lobby/stream", keys.lobby),
    lab: await site.follow("/v1/doors/lab/stream", keys.lab),
  };
  const show = async (door, scene) => {
    const before = streams[door].length;
    for (let i = 0; i < 300 && streams[door].length === before; i++) {
      await site.ok(`POST /v1/doors/${door}/frames`, scene[i % scene.length], { key: keys[door] });
      await setTimeout(100);
    }
    return streams[door].at(-1);
  };
  const refused = await show("lobby", stranger);
  assert.deepEqual(
    [refused.reason, refused.score, refused.liveness, refused.candidate],
    ["unknown", null, null, undefined],
  );
  assert.equal(site.opened(), "");
  const [logged] = (await site.ok("GET /v1/events")).events;
  assert.deepEqual([typeof logged.score, logged.has_crop], ["number", true]);
  const width = async (route) =>
    (await site.ok("POST /v1/detect", await site.ok(`GET /v1/${route}`))).width;
  assert.deepEqual(
    [await width("doors/lobby/view"), await width(`events/${logged.number}/crop`)],
    [640, 256],
  );

  assert.equal((await show("lobby", ann)).person, "Ann");
  await site.ok("POST /v1/doors/lab/badge", { badge: "7" }, { key: keys.lab });
  assert.equal((await show("lab", ann)).mode, "badge+face");
  await eventually(() => site.opened() === "lobby match\nlab match\n");
  assert.deepEqual([streams.lobby.length, streams.lab.length], [2, 1]);
  assert.deepEqual(
    (await site.ok("GET /v1/doors", undefined, { key: keys.lab })).doors.map(
      ({ door, camera }) => `${door} ${camera}`,
    ),
    ["lab remote"],
  );
});
