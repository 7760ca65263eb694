// Calls the server. The key goes in a header and never in a cookie, so no other site can borrow it.

import { pause } from "./dom.js";

export class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const isError = (error, code) => error instanceof ApiError && error.code === code;

/** @typedef {{method?: string, body?: BodyInit, json?: object, key?: string, signal?: AbortSignal, headers?: Record<string, string>}} Options */

/**
 * Tags a template, and escapes each value as one part of an address.
 * @param {TemplateStringsArray} texts
 * @param {(string | number)[]} values
 */
export const path = (texts, ...values) => String.raw(texts, ...values.map(encodeURIComponent));

/**
 * @param {string} route
 * @param {Options} options
 */
export async function send(route, { json, key, headers, ...options } = {}) {
  const response = await fetch(`v1/${route}`, {
    ...(json && { body: JSON.stringify(json) }),
    ...options,
    headers: {
      Authorization: `Bearer ${encodeURI(key ?? localStorage.getItem("own key") ?? "")}`,
      ...headers,
    },
  }).catch((error) => {
    if (options.signal?.aborted) throw error;
    throw new ApiError("offline", "The server cannot be reached. Check that it is running.");
  });
  if (response.ok) return response;
  if (response.status === 401 && key === undefined) dispatchEvent(new Event("keylost"));
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(
    error?.code ?? "offline",
    error?.message ?? `The server said ${response.status}. Try again.`,
  );
}

/**
 * @template Answer
 * @param {string} route
 * @param {Options} options
 * @returns {Promise<Answer>}
 */
export const call = async (route, options = {}) => (await send(route, options)).json();

/**
 * @param {string} route
 * @param {Options} options
 */
export const download = async (route, options = {}) => (await send(route, options)).blob();

/**
 * Swaps the secret of a sign-in link for a key.
 * @param {string} link
 * @returns {Promise<{key: string}>}
 */
export const claim = (link) => call("session", { method: "POST", key: link });

/**
 * Follows a stream of decisions until `signal` fires, and connects again when it drops or falls silent.
 * @param {string} route
 * @param {AbortSignal} signal
 * @param {(decision: Decision) => void} onDecision
 * @param {(connected: boolean) => void} onState
 */
export async function follow(route, signal, onDecision, onState) {
  while (!signal.aborted) {
    const silence = new AbortController();
    const watch = () => setTimeout(() => silence.abort(), 12_000);
    let timer = watch();
    try {
      const { body } = await send(route, { signal: AbortSignal.any([signal, silence.signal]) });
      const reader = /** @type {ReadableStream} */ (body)
        .pipeThrough(new TextDecoderStream())
        .getReader();
      onState(true);
      let rest = "";
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        clearTimeout(timer);
        timer = watch();
        const lines = (rest + piece.value).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines)
          if (line.startsWith("data: ")) onDecision(JSON.parse(line.slice(6)));
      }
    } catch {
      // Said below, as for a stream that ends.
    }
    clearTimeout(timer);
    onState(false);
    await pause(1000);
  }
}
