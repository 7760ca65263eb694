// Runs the real program as a server, and holds each of its answers to docs/openapi.yaml.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import Ajv from "ajv/dist/2020.js";
import { parse } from "yaml";

const root = join(import.meta.dirname, "../..");
const build = process.env.LIKENESS_BUILD ?? join(root, "build");
const program = join(build, "bin/likeness");

export const shared = (path) =>
  join(process.env.LIKENESS_SHARED ?? join(root, "../shared"), "data", path);
export const tool = (name) =>
  join(process.env.LIKENESS_TOOLS ?? join(root, ".deps/build"), "bin", name);
/** Three photos of one person, alone in each. */
export const powell = ["0040", "0133", "0170"].map((number) =>
  shared(`lfw/images/Colin_Powell/Colin_Powell_${number}.jpg`),
);
export const hopper = join(build, "share/likeness/portraits/grace_hopper.jpg");
export const astronaut = join(build, "share/likeness/portraits/astronaut.png");
export const ffmpeg = (...words) => execFileSync(tool("ffmpeg"), ["-v", "error", "-y", ...words]);

export const hostileNames = [
  '<img src=x onerror="document.title=1">',
  "=1+1",
  "../a/b?c#d%2F & 'Zoë' 李",
];

export function skipAll(why) {
  console.log(`Skipped: ${why}`);
  process.exit(77);
}

export function requireShared() {
  if (!existsSync(shared(""))) skipAll(`it needs the weights and photos in ${shared("")}`);
}

export const spec = parse(readFileSync(join(root, "docs/openapi.yaml"), "utf8"), {
  maxAliasCount: -1,
});
const ajv = new Ajv({ strict: false, validateFormats: false });
export const resolved = (node) =>
  node?.$ref
    ?.split("/")
    .slice(1)
    .reduce((at, key) => at[key], spec) ?? node;
const validators = new Map();

export function assertFits(schema, value) {
  if (!validators.has(schema))
    validators.set(schema, ajv.compile({ ...schema, components: spec.components }));
  const validate = validators.get(schema);
  assert.ok(validate(value), `${ajv.errorsText(validate.errors)} in ${JSON.stringify(value)}`);
}

function assertDocumented(method, path, { status, headers, body }) {
  const template = Object.keys(spec.paths).find((one) =>
    new RegExp(`^${one.replace(/\{\w+\}/, "[^/]+")}$`).test(path.split("?")[0]),
  );
  const responses = spec.paths[template]?.[method.toLowerCase()]?.responses;
  if (!responses) return;
  const described = resolved(status < 400 ? responses[status] : responses.default);
  const content = described?.content[headers.get("content-type").split(";")[0]];
  assert.ok(
    content,
    `${method} ${template} gave ${status} ${headers.get("content-type")}, which is not in the file`,
  );
  if (content.schema) assertFits(content.schema, body);
}

/** A multipart form. A value that is the path of a file stands for that file. */
export function form(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      data.append(
        name,
        String(value).startsWith("/") ? new File([readFileSync(value)], basename(value)) : value,
      );
    }
  }
  return data;
}

export async function eventually(condition) {
  for (let tries = 0; tries < 1200; tries++) {
    const result = await condition();
    if (result) return result;
    await setTimeout(50);
  }
  assert.fail(`waited a minute for ${condition}`);
}

/** A gallery and its server, in a folder that goes when the test ends. */
export class Site {
  folder = mkdtempSync(join(tmpdir(), "likeness-"));
  log = "";
  environment = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => name.endsWith("SAN_OPTIONS")),
    ),
    HOME: this.folder,
    LIKENESS_GALLERY: this.path("gallery.db"),
  };

  constructor(t) {
    t.after(async () => {
      if (this.process?.exitCode === null) assert.equal(await this.stop(), 0, this.log);
      rmSync(this.folder, { recursive: true });
    });
  }

  /** With an admin key and a recognise key. */
  static async serve(t, ...options) {
    return new Site(t).withKeys().start(...options);
  }

  withKeys() {
    this.admin = this.key("boss", "--role", "admin");
    this.viewer = this.key("viewer");
    return this;
  }

  path(name) {
    return join(this.folder, name);
  }

  /** Each line that a command prints with --json. Throws if it fails. */
  run(...words) {
    const text = execFileSync(program, [...words, "--json"], {
      env: this.environment,
      cwd: this.folder,
      stdio: "pipe",
      timeout: 60_000,
    });
    return String(text)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  /** A photo of Hopper, in its left 256 pixels, and of the astronaut. */
  couple() {
    const filter = "[0]scale=256:300,crop=256:256:0:0[a];[1]crop=256:256:100:0[b];[a][b]hstack";
    ffmpeg("-i", hopper, "-i", astronaut, "-filter_complex", filter, this.path("couple.png"));
    return this.path("couple.png");
  }

  key(...words) {
    return this.run("keys", "add", ...words)[0].key;
  }

  async start(...options) {
    const port = options.includes("--port") ? [] : ["--port", "0"];
    this.process = spawn(program, ["serve", "--json", ...port, ...options], {
      env: this.environment,
      cwd: this.folder,
    });
    this.process.stderr.on("data", (text) => {
      this.log += text;
    });
    const [line] = await once(createInterface(this.process.stdout), "line");
    Object.assign(this, JSON.parse(line));
    assert.ok(this.address, line);
    this.port = Number(new URL(this.address).port);
    return this;
  }

  async stop() {
    this.process.kill("SIGTERM");
    return (await once(this.process, "exit"))[0];
  }

  /** `request` is as "GET /v1/status". A plain object or list goes as JSON. */
  async ask(request, body, { key = this.admin, headers = {} } = {}) {
    const [method, path] = request.split(" ");
    const json = body?.constructor === Object || Array.isArray(body);
    const response = await fetch(this.address + path, {
      method,
      body: json ? JSON.stringify(body) : body,
      duplex: "half",
      headers: {
        ...(key && { Authorization: `Bearer ${key}` }),
        ...(json && { "Content-Type": "application/json" }),
        ...headers,
      },
    });
    const isJson = response.headers.get("content-type") === "application/json";
    const answer = {
      status: response.status,
      headers: response.headers,
      body: isJson ? await response.json() : Buffer.from(await response.arrayBuffer()),
    };
    assertDocumented(method, path, answer);
    return answer;
  }

  /** The body of an answer that must succeed. */
  async ok(...words) {
    const { status, body } = await this.ask(...words);
    assert.ok(status < 300, `${words[0]}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  /** As "404 unknown_person". */
  async refusal(...words) {
    const { status, body } = await this.ask(...words);
    return `${status} ${body.error?.code ?? body.code}`;
  }

  /** A list that fills with a stream's events, and whose `ended` settles with the stream. */
  async follow(path, key = this.admin, headers = {}) {
    const response = await fetch(this.address + path, {
      headers: { "X-Api-Key": key, ...headers },
    });
    assert.equal(response.headers.get("content-type"), "text/event-stream");
    const events = [];
    const read = async () => {
      let rest = "";
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
        const lines = (rest + text).split("\n");
        rest = lines.pop();
        for (const line of lines.filter((one) => one.startsWith("data: "))) {
          events.push(JSON.parse(line.slice(6)));
          assertFits(spec.components.schemas.Event, events.at(-1));
        }
      }
    };
    return Object.defineProperty(events, "ended", { value: read() });
  }
}
