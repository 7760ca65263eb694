// CompreFace's API: its own JavaScript client, and the requests that its other clients make.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import { relative } from "node:path";
import { test } from "node:test";
import { CompreFace } from "@exadel/compreface-js-sdk";
import { astronaut, ffmpeg, form, hopper, powell, requireShared, Site } from "../testing/server.js";

requireShared();

const [powell1, powell2, powell3] = powell;
// The client takes text for a path only if it begins with a dot and does not look like a host.
const file = (path) => `./${relative(".", path)}`;
const stranger = [{ subject: "unknown", similarity: 0 }];

function couple(site) {
  ffmpeg(
    "-i",
    hopper,
    "-i",
    powell2,
    "-filter_complex",
    "[0]scale=-2:250[a];[a][1]hstack",
    site.path("couple.png"),
  );
  return site.path("couple.png");
}

function blank(site) {
  ffmpeg("-f", "lavfi", "-i", "color=gray", "-frames:v", "1", site.path("blank.png"));
  return site.path("blank.png");
}

test("the JavaScript SDK enrols, recognises, verifies and deletes", async (t) => {
  t.mock.method(console, "log", () => {});
  const site = await Site.serve(t, "--compreface");
  const client = new CompreFace("http://127.0.0.1", site.port);
  const service = client.initFaceRecognitionService(site.admin);
  const faces = () => service.getFaceCollection();
  const subjects = () => service.getSubjects();
  const recognise = async (image, options = {}) => (await service.recognize(image, options)).result;
  assert.deepEqual((await recognise(file(powell2)))[0].subjects, stranger);

  const first = await faces().add(file(powell1), "Colin", { det_prob_threshold: 0.8 });
  assert.equal(first.subject, "Colin");
  assert.deepEqual(await faces().add(file(powell1), "Colin"), first);
  const grace = await faces().add(readFileSync(hopper).toBase64(), "Grace");
  assert.deepEqual(
    site.run("people", "list").map(({ person, samples }) => `${person} ${samples}`),
    ["Colin 1", "Grace 1"],
  );

  const album = http
    .createServer((_, response) =>
      response.setHeader("Content-Type", "image/jpeg").end(readFileSync(powell2)),
    )
    .listen(0, "127.0.0.1");
  t.after(() => album.close());
  await once(album, "listening");
  for (const image of [
    file(powell2),
    readFileSync(powell2).toBase64(),
    `http://127.0.0.1:${album.address().port}/a.jpg`,
  ]) {
    const [face] = await recognise(image, { prediction_count: 3, det_prob_threshold: 0.99 });
    assert.deepEqual(Object.keys(face), ["box", "subjects"]);
    assert.deepEqual(
      face.subjects.map(({ subject, similarity }) => [
        subject,
        similarity >= 0.9 && similarity <= 1,
      ]),
      [["Colin", true]],
    );
  }
  assert.deepEqual((await recognise(file(astronaut)))[0].subjects, stranger);
  const both = file(couple(site));
  assert.deepEqual((await recognise(both)).map((face) => face.subjects[0].subject).sort(), [
    "Colin",
    "Grace",
  ]);
  assert.equal((await recognise(both, { limit: 1 })).length, 1);

  const detected = await client.initFaceDetectionService(site.viewer).detect(file(hopper), {
    det_prob_threshold: 0.8,
    face_plugins: "landmarks,age,gender,calculator",
    status: true,
  });
  const [x, y, width, height] = site.run("detect", hopper)[0].faces[0].box;
  const [{ box, landmarks, ...rest }] = detected.result;
  assert.deepEqual(
    [box.x_min, box.y_min, box.x_max, box.y_max, landmarks.length],
    [x, y, x + width, y + height, 5],
  );
  assert.deepEqual(
    [Object.keys(rest), Object.keys(detected)],
    [["execution_time"], ["result", "plugins_versions"]],
  );

  const verified = await client
    .initFaceVerificationService(site.viewer)
    .verify(file(powell1), both);
  assert.deepEqual(
    verified.result[0].face_matches.map(({ similarity }) => similarity && similarity >= 0.9).sort(),
    [0, true],
  );
  const claimed = async (image) =>
    (await faces().verify(file(image), first.image_id)).result.map(({ subject, similarity }) => [
      subject,
      similarity >= 0.9,
    ]);
  assert.deepEqual(
    [await claimed(powell2), await claimed(astronaut)],
    [[["Colin", true]], [["unknown", false]]],
  );

  site.run("people", "set", "Colin", "--suspend");
  assert.deepEqual(
    [(await recognise(file(powell2)))[0].subjects, await claimed(powell2)],
    [stranger, [["unknown", false]]],
  );
  site.run("people", "set", "Colin", "--resume");

  assert.deepEqual(await subjects().add("General"), { subject: "General" });
  await assert.rejects(subjects().add("GENERAL"), ({ response }) => response.data.code === 43);
  await assert.rejects(subjects().rename("Grace", "Colin"), ({ response }) =>
    /does not look like/.test(response.data.message),
  );
  assert.deepEqual(await subjects().rename("Colin", "General"), { updated: true });
  assert.deepEqual(await subjects().rename("Grace", "Admiral"), { updated: true });
  assert.deepEqual(await subjects().list(), { subjects: ["Admiral", "General"] });
  assert.equal((await recognise(file(powell2)))[0].subjects[0].subject, "General");

  const [second, third] = [
    await faces().add(file(powell2), "General"),
    await faces().add(file(powell3), "General"),
  ];
  assert.equal((await faces().list()).total_elements, 4);
  assert.deepEqual(await site.ok("GET /api/v1/recognition/faces?page=1&size=2"), {
    faces: [second, third],
    page_number: 1,
    page_size: 2,
    total_pages: 2,
    total_elements: 4,
  });
  assert.deepEqual(await faces().delete(second.image_id), second);
  assert.deepEqual(await faces().delete_multiple_images([second.image_id, third.image_id]), [
    third,
  ]);
  assert.deepEqual(await faces().delete_all_subject("General"), { deleted: 1 });
  assert.deepEqual((await recognise(file(powell2)))[0].subjects, stranger);
  await assert.rejects(subjects().delete(""));
  assert.deepEqual(await subjects().delete("General"), { subject: "General" });
  assert.deepEqual((await faces().list()).faces, [{ ...grace, subject: "Admiral" }]);
  assert.deepEqual(
    [await faces().delete_all(), await subjects().deleteAll()],
    [{ deleted: 1 }, { deleted: 1 }],
  );
});

test("the quirks of Double Take, the Python SDK and Viseron", async (t) => {
  const site = await Site.serve(t, "--compreface");
  const as = { key: null, headers: { "x-api-key": site.admin } };
  const at = "/api/v1/recognition";
  const added = await site.ask(
    `POST ${at}/faces?subject=R%20and%20D&det_prob_threshold=0.8`,
    form({ file: powell1 }),
    as,
  );
  assert.deepEqual([added.status, Object.keys(added.body)], [201, ["image_id", "subject"]]);
  for (const query of [
    "face_plugins=undefined&det_prob_threshold=0.8",
    "&limit=0&status=False&prediction_count=1",
    "detect_faces=False",
  ]) {
    const { result, ...rest } = await site.ok(
      `POST ${at}/recognize?${query}`,
      form({ file: powell2 }),
      as,
    );
    assert.deepEqual([result[0].subjects[0].subject, rest], ["R and D", {}]);
  }
  assert.deepEqual((await site.ask(`POST ${at}/recognize`, form({ file: blank(site) }))).body, {
    message: "No face is found in the given image",
    code: 28,
  });
  assert.deepEqual(
    await site.ok(`PUT ${at}/subjects/R%20and%20D`, { subject: "R", api_endpoint: "R and D" }),
    { updated: true },
  );
  assert.deepEqual(await site.ok(`GET ${at}/subjects/`), { subjects: ["R"] });
  assert.equal(
    (await site.ok(`GET ${at}/faces/${added.body.image_id}/img`)).readUInt16BE(),
    0xffd8,
  );
  assert.equal((await site.ok(`GET ${at}/faces/${crypto.randomUUID()}/img`)).length, 0);

  const [{ embedding }] = (
    await site.ok("POST /api/v1/detection/detect?face_plugins=calculator", form({ file: powell2 }))
  ).result;
  const other = (await site.ok("POST /v1/embed", form({ photo: hopper }))).faces[0].embedding;
  const embeddings = [embedding, other];
  const named = (await site.ok(`POST ${at}/embeddings/recognize`, { embeddings })).result;
  assert.deepEqual(
    named.map(({ similarities }) => similarities[0].subject),
    ["R", "unknown"],
  );
  assert.deepEqual(named[0].embedding, embedding);
  for (const [route, body] of [
    [`${at}/embeddings/faces/${added.body.image_id}/verify`, { embeddings }],
    ["/api/v1/verification/embeddings/verify", { source: embedding, targets: embeddings }],
  ]) {
    assert.deepEqual(
      (await site.ok(`POST ${route}`, body)).result.map(
        ({ similarity }) => similarity && similarity >= 0.9,
      ),
      [true, 0],
    );
  }

  for (const [request, body, expected, options] of [
    [`POST ${at}/recognize`, undefined, "400 26", { key: "nonsense" }],
    [`POST ${at}/recognize`, undefined, "404 10", { key: crypto.randomUUID() }],
    [`POST ${at}/recognize`, undefined, "400 34"],
    [`POST ${at}/recognize`, form({ file: import.meta.filename }), "400 21"],
    [`POST ${at}/recognize?prediction_count=0`, form({ file: hopper }), "400 12"],
    [`POST ${at}/recognize?det_prob_threshold=2`, form({ file: hopper }), "400 36"],
    [`POST ${at}/recognize?det_prob_threshold=1`, form({ file: hopper }), "400 28"],
    [`POST ${at}/faces`, form({ file: hopper }), "400 33"],
    [`POST ${at}/faces?subject=Unknown`, form({ file: hopper }), "400 26"],
    [`POST ${at}/faces?subject=R`, form({ file: hopper }), "400 26"],
    [`POST ${at}/faces?subject=Two`, form({ file: couple(site) }), "400 31"],
    [`POST ${at}/embeddings/recognize`, { embeddings: [[1, 2]] }, "400 37"],
    [`POST ${at}/embeddings/recognize`, { embeddings: [embedding.map(() => 0)] }, "400 37"],
    [`DELETE ${at}/faces/${crypto.randomUUID()}`, undefined, "404 11"],
    [`DELETE ${at}/subjects/Nobody`, undefined, "404 42"],
    [`DELETE ${at}/faces?subject=R&D`, undefined, "400 36"],
    [`GET /api/v1/static/${site.admin}/images/${added.body.image_id}`, undefined, "404 0"],
  ]) {
    assert.equal(await site.refusal(request, body, options), expected, request);
  }
  assert.deepEqual(await site.ok(`DELETE ${at}/faces?subject=Nobody`), { deleted: 0 });
  assert.deepEqual(await site.ok(`DELETE ${at}/faces?subject=`), { deleted: 1 });
});
