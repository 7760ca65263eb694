// Who may call what, from where.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { resolved, Site, spec, tool } from "../testing/server.js";

const door = ["--door", "lobby", "--mode", "badge"];

test("every route refuses a missing key, and each key that is too low", async (t) => {
  const site = await Site.serve(t, "--compreface", ...door);
  const keys = {
    recognise: site.viewer,
    elsewhere: site.key("elsewhere", "--door", "yard"),
    door: site.key("tablet", "--door", "lobby"),
    admin: site.admin,
    link: (await site.ok("POST /v1/doors/lobby/link")).link,
  };
  const admitted = {
    link: ["link"],
    recognise: ["recognise", "elsewhere", "door", "admin"],
    door: ["door"],
    door_or_admin: ["door", "admin"],
    admin: ["admin"],
  };
  const routes = site.run("serve", "--routes", "--compreface");
  const open = routes.filter(({ needs }) => needs === "nothing").map(({ path }) => path);
  assert.deepEqual(open, ["/", "/page/{file}", "/healthz"]);

  // The link goes last, since its own route uses it up.
  for (const { method, path, needs } of routes.toSorted(
    (a, b) => (a.needs === "link") - (b.needs === "link"),
  )) {
    if (needs === "nothing") continue;
    const request = `${method} ${path.replace(/\{\w+\}/, "lobby")}`;
    const theirs = path.startsWith("/api/");
    const forbidden = theirs ? ({ GET: "403 0" }[method] ?? "405 32") : "403 forbidden";
    assert.equal(
      await site.refusal(request, undefined, { key: null }),
      theirs ? "400 20" : "401 key_needed",
      request,
    );
    for (const [kind, key] of Object.entries(keys)) {
      if (!admitted[needs].includes(kind)) {
        assert.equal(
          await site.refusal(request, undefined, { key }),
          forbidden,
          `${request} with ${kind}`,
        );
      } else if (!path.endsWith("stream")) {
        const { status } = await site.ask(request, undefined, { key });
        assert.ok(
          ![401, 403, 405, 429, 500].includes(status),
          `${request} with ${kind}: ${status}`,
        );
      }
    }
  }
});

test("a key that is not an admin's can reach nothing but these", (t) => {
  const routes = new Site(t).run("serve", "--routes", "--compreface");
  const low = routes.filter(({ needs }) => needs !== "admin" && needs !== "nothing");
  assert.deepEqual(
    [...new Set(low.map(({ path }) => path.split("/").at(-1)))].sort().join(" "),
    "badge claims detect doors frames identify liveness metrics openapi.yaml recognize session status stream verify view",
  );
});

test("the OpenAPI file is valid, is served, and has the route table's keys and fields", async (t) => {
  assert.deepEqual(await new Validator().validate(structuredClone(spec)), { valid: true });
  const described = Object.entries(spec.paths).flatMap(([path, item]) =>
    Object.entries(item)
      .filter(([method]) => method !== "parameters")
      .map(([method, operation]) => {
        const inQuery = (operation.parameters ?? [])
          .filter((one) => one.in === "query")
          .map(({ name }) => name);
        const inBody = Object.keys(
          resolved(operation.requestBody)?.content["application/json"].schema.properties ?? {},
        );
        return `${method.toUpperCase()} ${path} ${operation["x-needs"]} ${[...inQuery, ...inBody].sort()}`;
      }),
  );
  const site = await Site.serve(t);
  const routed = site
    .run("serve", "--routes")
    .filter(({ path }) => path !== "/" && !path.startsWith("/page/"));
  assert.deepEqual(
    described.sort(),
    routed
      .map(({ method, path, needs, fields }) => `${method} ${path} ${needs} ${fields.sort()}`)
      .sort(),
  );
  assert.match(String(await site.ok("GET /v1/openapi.yaml")), /^openapi: 3\.1/);
  assert.equal(await site.refusal("GET /api/v1/recognition/subjects"), "404 not_found");
  assert.equal((await site.ask("PUT /v1/people")).headers.get("allow"), "GET, POST");
});

test("the first start prints a link that works once", async (t) => {
  const site = await new Site(t).start();
  assert.match(site.address, /^http:\/\/127\.0\.0\.1:/);
  const secret = (link) => link.split("#link=")[1];
  const stale = secret(site.link);
  await site.stop();
  await site.start();
  assert.equal(await site.refusal("POST /v1/session", undefined, { key: stale }), "401 key_needed");

  const tries = await Promise.all(
    [1, 2, 3].map(() => site.ask("POST /v1/session", undefined, { key: secret(site.link) })),
  );
  assert.deepEqual(tries.map(({ status }) => status).sort(), [201, 401, 401]);
  site.admin = tries.find(({ status }) => status === 201).body.key;
  await site.stop();
  assert.equal((await site.start()).link, null);
  assert.deepEqual(await site.ok("GET /v1/session"), { name: "owner", role: "admin", door: null });

  assert.deepEqual(await site.ok("DELETE /v1/session"), { revoked: true });
  await site.stop();
  const { link } = await site.start();
  using file = new DatabaseSync(site.path("gallery.db.keys"));
  file.exec("UPDATE keys SET made_at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-25 hours')");
  assert.equal(
    await site.refusal("POST /v1/session", undefined, { key: secret(link) }),
    "401 key_needed",
  );
});

test("keys are stored hashed, and a revoked one ends at once, with its streams", async (t) => {
  const site = await Site.serve(t);
  const key = site.key("second", "--role", "admin");
  for (const name of readdirSync(site.folder))
    assert.ok(!readFileSync(site.path(name)).includes(key));
  assert.equal(statSync(site.path("gallery.db.keys")).mode & 0o777, 0o600);
  assert.throws(() => site.key("second"), /already called/);
  assert.throws(() => site.key("third", "--role", "root"), /not a role/);
  assert.deepEqual(
    site.run("keys", "list").map(({ name, role }) => `${name} ${role}`),
    ["boss admin", "second admin", "viewer recognise"],
  );
  assert.equal(
    await site.refusal(`GET /v1/status?key=${key}`, undefined, {
      key: null,
      headers: { Cookie: `key=${key}` },
    }),
    "401 key_needed",
  );

  const stream = await site.follow("/v1/events/stream", key);
  site.run("keys", "revoke", "second");
  assert.equal(await site.refusal("GET /v1/status", undefined, { key }), "401 key_needed");
  await stream.ended;
});

test("guessing is slowed, and shuts out no key that is in use", async (t) => {
  const site = await Site.serve(t);
  const status = async (key) => (await site.ask("GET /v1/status", undefined, { key })).status;
  const statuses = (count, key) => Array.fromAsync({ length: count }, () => status(key()));
  assert.deepEqual(await statuses(12, () => "stale"), [...Array(10).fill(401), 429, 429]);
  assert.equal(await status(site.viewer), 200);

  assert.deepEqual(await statuses(10, () => crypto.randomUUID()), [...Array(9).fill(401), 429]);
  const right = await site.ask("GET /v1/status");
  assert.deepEqual([right.status, right.headers.get("retry-after")], [429, "1"]);
  assert.equal(await status(site.viewer), 200);
});

test("another website cannot call it, unless it is named", async (t) => {
  const site = await Site.serve(t, "--allow-origin", "https://intranet.example/");
  const send = async (headers, method = "GET", path = "/v1/status") =>
    (
      await once(
        http
          .request(site.address + path, {
            method,
            headers: { "X-Api-Key": site.admin, ...headers },
          })
          .end(),
        "response",
      )
    )[0].resume();
  for (const headers of [
    { Origin: "https://other.example" },
    { Origin: "null" },
    { Origin: "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site" },
    { "Sec-Fetch-Site": "cross-site" },
    { Host: "rebound.example", Origin: "http://rebound.example" },
  ]) {
    for (const method of ["GET", "OPTIONS"]) {
      const response = await send(headers, method);
      assert.deepEqual(
        [response.statusCode, response.headers["access-control-allow-origin"]],
        [403, undefined],
        JSON.stringify(headers),
      );
    }
  }
  for (const headers of [
    { Origin: site.address },
    { Host: "localhost:1" },
    { Host: "intranet.example" },
  ])
    assert.equal((await send(headers)).statusCode, 200);
  const preflight = await send({ Origin: "https://intranet.example", "X-Api-Key": "" }, "OPTIONS");
  assert.deepEqual(
    [preflight.statusCode, preflight.headers["access-control-allow-origin"]],
    [204, "https://intranet.example"],
  );

  const page = await send(
    { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document" },
    "GET",
    "/",
  );
  assert.equal(page.statusCode, 200);
  assert.match(
    page.headers["content-security-policy"],
    /default-src 'none'.*frame-ancestors 'none'/,
  );
  assert.throws(() => site.run("serve", "--allow-origin", "*"), /not an origin/);
});

test("it serves TLS, and says why it cannot start", async (t) => {
  const site = new Site(t).withKeys();
  for (const name of ["own", "other"]) {
    execFileSync(
      tool("openssl"),
      [
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-noenc",
        "-subj",
        "/CN=door",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        `${name}.key`,
        "-out",
        `${name}.pem`,
      ],
      { cwd: site.folder, stdio: "pipe" },
    );
  }
  await site.start("--tls-cert", "own.pem", "--tls-key", "own.key");
  const options = {
    ca: readFileSync(site.path("own.pem")),
    method: "POST",
    headers: { "X-Api-Key": site.admin },
  };
  for (const badge of [1, 2]) {
    const [response] = await once(
      https.request(`${site.address}/v1/people`, options).end(`name=Guest+${badge}&badge=${badge}`),
      "response",
    );
    assert.equal(response.resume().statusCode, 201);
  }
  await assert.rejects(fetch(`http://127.0.0.1:${site.port}/healthz`));

  assert.throws(() => site.run("serve", "--port", String(site.port)), /is in use/);
  assert.throws(() => site.run("serve", "--port", "0", "--tls-cert", "own.pem"), /needs both/);
  assert.throws(
    () => site.run("serve", "--port", "0", "--tls-cert", "own.pem", "--tls-key", "other.key"),
    /its own key/,
  );
});
