// Faces and people under /v1, on real photos.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import { test } from "node:test";
import {
  form,
  hopper,
  hostileNames,
  powell,
  requireShared,
  Site,
  shared,
} from "../testing/server.js";

requireShared();

const [powell1, powell2] = powell;
const screen = shared("liveness/image_F2.jpg");

test("a photo gives what the command line gives, however it is sent", async (t) => {
  const site = await Site.serve(t);
  const [first] = (await site.ok("POST /v1/identify", readFileSync(powell2))).faces;
  assert.deepEqual([first.person, first.score, first.reason], [null, null, "unknown"]);
  site.run("enroll", "Colin", powell1);

  const bytes = readFileSync(powell2);
  const expected = site
    .run("identify", powell2)[0]
    .faces.map((face) => ({ ...face, barred: null }));
  assert.equal(expected[0].person, "Colin");
  for (const body of [
    bytes,
    new Blob([bytes]).stream(),
    form({ photo: powell2 }),
    { photo: bytes.toBase64() },
    { photo: `data:image/jpeg;base64,${bytes.toBase64()}` },
  ]) {
    assert.deepEqual((await site.ok("POST /v1/identify", body)).faces, expected);
  }
  assert.deepEqual(
    (await site.ok("POST /v1/embed", bytes)).faces,
    site.run("embed", powell2)[0].faces,
  );
  assert.deepEqual(await site.ok("POST /v1/detect", bytes), {
    width: 250,
    height: 250,
    faces: site.run("detect", powell2)[0].faces.map((face) => ({ ...face, flaw: null })),
  });
  assert.deepEqual(
    await site.ok("POST /v1/verify", form({ reference: powell1, photo: powell2 })),
    site.run("verify", powell1, powell2)[0],
  );
  assert.deepEqual(await site.ok("POST /v1/verify?person=Colin", bytes), {
    ...site.run("verify", "--person", "Colin", powell2)[0],
    barred: null,
  });
  const { identify } = await site.ok("GET /v1/status");
  assert.deepEqual(
    [identify.threshold, identify.false_accept_rate],
    [expected[0].threshold, 0.001],
  );

  const metrics = String(await site.ok("GET /metrics"));
  assert.match(metrics, /^likeness_requests_total\{route="\/v1\/identify",status="200"\} 6$/m);
  assert.match(
    metrics,
    /^likeness_request_seconds_bucket\{route="\/v1\/identify",le="\+Inf"\} 6$/m,
  );
});

test("a recognise key gets no crop, and no score for a refused face", async (t) => {
  const site = await Site.serve(t);
  await site.ok("POST /v1/people", form({ name: "Colin", photo: powell1 }));
  await site.ok("POST /v1/people", form({ name: "Shown", photo: screen }));
  const both = (request, fields) =>
    Promise.all(
      [site.admin, site.viewer].map(async (key) => {
        const answer = await site.ok(request, form(fields), { key });
        return answer.faces?.[0] ?? answer;
      }),
    );
  for (const [request, fields, hidden] of [
    ["POST /v1/identify", { photo: hopper }, ["score"]],
    ["POST /v1/identify", { photo: screen, liveness: true }, ["score", "liveness"]],
    ["POST /v1/liveness", { photo: screen }, ["liveness"]],
    ["POST /v1/verify", { photo: hopper, reference: powell1 }, ["score"]],
    ["POST /v1/verify", { photo: hopper, person: "Colin" }, ["score"]],
    ["POST /v1/identify", { photo: powell2 }, []],
  ]) {
    const [full, low] = await both(request, fields);
    for (const field of hidden) assert.equal(typeof full[field], "number");
    assert.deepEqual(low, { ...full, ...Object.fromEntries(hidden.map((field) => [field, null])) });
  }
  const [face] = (await site.ok("POST /v1/detect?crops=true", readFileSync(hopper))).faces;
  assert.equal((await site.ok("POST /v1/detect", { photo: face.crop })).width, 256);
  assert.equal(
    await site.refusal("POST /v1/detect?crops=true", readFileSync(hopper), { key: site.viewer }),
    "403 forbidden",
  );
});

test("a badge's claim needs its holder's live face and their rights, and failures are slowed", async (t) => {
  const site = await Site.serve(t);
  const live = shared("liveness/image_T1.jpg");
  for (const [name, photo, badge] of [
    ["Live", live, "7"],
    ["Shown", screen, "8"],
  ]) {
    await site.ok("POST /v1/people", form({ name, photo, force: true }));
    await site.ok(`PATCH /v1/people/${name}`, { badge });
  }
  const claim = async (fields) => {
    const { decision, reason, detail, person } = await site.ok(
      "POST /v1/claims",
      form({ badge: "007", photo: live, ...fields }),
      { key: site.viewer },
    );
    return [decision, reason, detail, person].filter(Boolean).join(" ");
  };
  assert.equal(await claim({}), "granted match Live");
  assert.equal(await claim({ badge: "8", photo: screen }), "denied spoof");
  assert.equal(await claim({ badge: "9" }), "denied unknown unknown_badge");
  await site.ok("PATCH /v1/people/Live", { doors: ["lab"] });
  assert.equal(await claim({ door: "lab" }), "granted match Live");
  for (const fields of [{}, { door: "lobby" }])
    assert.equal(await claim(fields), "denied not_allowed wrong_door Live");
  await site.ok("PATCH /v1/people/Live", { suspended: true });
  assert.equal(await claim({ door: "lab" }), "denied not_allowed suspended Live");
  assert.equal(
    (await site.ok("POST /v1/identify", form({ photo: live }))).faces[0].barred,
    "suspended",
  );

  const tries = await Promise.all(
    Array.from({ length: 12 }, () =>
      site.ask("POST /v1/verify", form({ person: "Live", photo: hopper })),
    ),
  );
  assert.ok(tries.filter(({ status }) => status === 200).length <= 4);
  const slowed = await site.ask("POST /v1/claims", form({ badge: "7", photo: live }));
  assert.equal(slowed.status, 429);
  assert.ok(slowed.headers.get("retry-after") >= 1);
  assert.equal(
    (await site.ok("POST /v1/verify", form({ person: "Shown", photo: screen }))).match,
    true,
  );
});

test("people are enrolled, changed and erased, and each change is logged with its author", async (t) => {
  const site = await Site.serve(t);
  const couple = site.couple();
  const enrol = (fields) => site.refusal("POST /v1/people", form(fields));
  const { id, sample_ids } = await site.ok(
    "POST /v1/people",
    form({ name: "Cölin Powell", photo: [powell1, powell2] }),
  );
  assert.deepEqual(
    (await site.ok(`POST /v1/people/${id}/samples`, form({ photo: powell2 }))).sample_ids,
    [sample_ids[1]],
  );
  assert.equal(await enrol({ name: "Twin", photo: powell2 }), "409 duplicate_person");
  assert.equal(await enrol({ name: "Cölin Powell", photo: hopper }), "409 wrong_person");
  assert.equal(await enrol({ name: "One", photo: couple }), "422 ambiguous_face");
  assert.equal(
    await site.refusal(`POST /v1/people/${crypto.randomUUID()}/samples`, form({ photo: hopper })),
    "404 unknown_person",
  );
  const left =
    (await site.ok("POST /v1/detect", readFileSync(couple))).faces.findIndex(
      ({ box }) => box[0] < 256,
    ) + 1;
  await site.ok("POST /v1/people", form({ name: "Grace", photo: couple, face: left }));
  assert.equal((await site.ok("POST /v1/identify", readFileSync(hopper))).faces[0].person, "Grace");

  const names = async (query) =>
    (await site.ok(`GET /v1/people?${query}`)).people.map(({ person }) => person);
  assert.deepEqual(
    [await names("search=COLIN"), await names("offset=1"), await names("limit=1")],
    [["Cölin Powell"], ["Grace"], ["Cölin Powell"]],
  );
  assert.equal(
    await site.refusal(`PATCH /v1/people/${id}`, { suspended: true, name: "Grace" }),
    "409 name_taken",
  );
  assert.equal(await site.refusal(`PATCH /v1/people/${id}`, { doors: [] }), "400 invalid_argument");
  assert.deepEqual(await site.ok(`PATCH /v1/people/${id}`, { name: "Secretary" }), {
    id,
    person: "Secretary",
    samples: 2,
  });
  site.run("people", "set", "Secretary", "--suspend");

  const crops = await Promise.all(sample_ids.map((sample) => site.ok(`GET /v1/samples/${sample}`)));
  const kept = (bytes) =>
    readdirSync(site.folder).some((name) => readFileSync(site.path(name)).includes(bytes));
  const pieces = (crop) => [2000, 2100].map((at) => crop.subarray(at, at + 32));
  assert.ok(pieces(crops[0]).some(kept));
  await site.ok(`DELETE /v1/samples/${sample_ids[0]}`);
  assert.ok(!pieces(crops[0]).some(kept));
  assert.deepEqual(
    (await site.ok(`GET /v1/people/${id}`)).enrolments.map((sample) => sample.id),
    [sample_ids[1]],
  );
  await site.ok("DELETE /v1/people/Secretary");
  assert.ok(![...pieces(crops[1]), "Secretary", "Powell"].some(kept));
  assert.equal((await site.ok("POST /v1/identify", readFileSync(powell2))).faces[0].person, null);

  const { changes } = await site.ok("GET /v1/audit");
  assert.deepEqual(changes, site.run("audit"));
  assert.deepEqual(
    changes
      .filter((change) => change.id === id)
      .map(({ author, action }) => `${author.replace(/^user .*/, "user")} ${action}`),
    [
      "key boss add_person",
      "key boss add_sample",
      "key boss add_sample",
      "key boss rename",
      "user set_access",
      "key boss remove_sample",
      "key boss remove_person",
    ],
  );
});

test("hostile names stay text in paths, headers, logs, metrics and exports", async (t) => {
  const [door, operator] = ['=2+2 "door" \\', "@key <b>"];
  const site = await Site.serve(t, "--door", door, "--mode", "badge");
  const key = site.key(operator, "--role", "admin", "--door", door);
  const at = `/v1/doors/${encodeURIComponent(door)}`;
  for (const [badge, name] of hostileNames.entries()) {
    await site.ok("POST /v1/people", { name, badge });
    const { body, headers } = await site.ask(`GET /v1/people/${encodeURIComponent(name)}`);
    assert.equal(body.person, name);
    assert.deepEqual(
      [headers.get("content-type"), headers.get("x-content-type-options")],
      ["application/json", "nosniff"],
    );
    await site.ok(`POST ${at}/badge`, { badge }, { key });
  }
  await site.ok(`POST ${at}/open`, undefined, { key });
  const { events } = await site.ok("GET /v1/events");
  assert.deepEqual(
    events.map(({ person, detail }) => person ?? detail),
    [...hostileNames, operator],
  );
  const { body, headers } = await site.ask(`GET /v1/events.csv?door=${encodeURIComponent(door)}`);
  assert.equal(headers.get("content-disposition"), 'attachment; filename="events.csv"');
  assert.match(String(body), /,"'=1\+1",/);
  assert.doesNotMatch(String(body), /,"?[=@]/);
  assert.ok(
    String(await site.ok("GET /metrics")).includes(
      String.raw`door="=2+2 \"door\" \\",reason="manual"} 1`,
    ),
  );

  const forged = await site.ask("GET /v1/people/a%0D%0ASet-Cookie:%20x%FF");
  assert.deepEqual([forged.status, forged.headers.get("set-cookie")], [400, null]);
  assert.equal(site.log, "");
});

test("bad input gets its cause, and no address is fetched", async (t) => {
  const site = await Site.serve(t);
  const bait = http
    .createServer(() => assert.fail("the server fetched an address"))
    .listen(0, "127.0.0.1");
  t.after(() => bait.close());
  await once(bait, "listening");
  const bytes = readFileSync(hopper);
  const broken = { headers: { "Content-Type": "multipart/form-data; boundary=x" } };
  for (const [request, body, status, words, options] of [
    ["POST /v1/identify", undefined, 400, /'photo' is missing/],
    ["POST /v1/identify", bytes.subarray(0, 9000), 400, /cut off/],
    ["POST /v1/identify", "--x\r\nnonsense", 400, /Content-Type/, broken],
    ["POST /v1/identify?livness=true", bytes, 400, /not a field.*liveness/],
    ["POST /v1/identify?liveness=maybe", bytes, 400, /true or false/],
    [
      "POST /v1/identify?liveness=true",
      form({ photo: hopper, liveness: false }),
      400,
      /given twice/,
    ],
    ["POST /v1/identify", form({ photo: [hopper, hopper] }), 400, /several photos/],
    [
      "POST /v1/identify",
      { photo: `http://127.0.0.1:${bait.address().port}/a.jpg` },
      400,
      /opens no address/,
    ],
    ["POST /v1/identify", { photo: hopper }, 400, /opens no address or path/],
    ["POST /v1/identify", { photo: 7 }, 400, /is empty/],
    ["POST /v1/identify", '{"photo": ', 400, /not valid JSON/],
    ["POST /v1/identify", "[".repeat(1e6), 413, /too deep/],
    ["POST /v1/verify", bytes, 400, /either/],
    ["POST /v1/verify?person=Nobody", bytes, 404, /GET \/v1\/people/],
    ["POST /v1/people?name=A&face=3", bytes, 400, /no face 3.*face=N/],
    ["GET /v1/people?limit=1e9", undefined, 400, /0 to 1000/],
    ["GET /v1/events.csv?since=soon", undefined, 400, /soon/],
    ["GET /v1/samples/none", undefined, 404, /no sample/],
  ]) {
    const answer = await site.ask(request, body, options);
    assert.equal(answer.status, status, request);
    assert.match(answer.body.error.message, words);
  }
});
