// The browser's own camera.

import { h } from "./dom.js";

/**
 * Plays it in `video` until `signal` fires.
 * @param {HTMLVideoElement} video
 * @param {AbortSignal} signal
 */
export async function startCamera(video, signal) {
  if (!isSecureContext) {
    throw new Error(
      "A browser lends its camera only over HTTPS, or on the server's own machine. Start the server with --tls-cert and --tls-key.",
    );
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { facingMode: "user", width: { ideal: 1280 } } })
    .catch((error) => {
      throw new Error(
        error.name === "NotAllowedError"
          ? "The browser may not use the camera. Allow it in this site's settings."
          : "No camera could be opened. Plug one in, or close the program that is using it.",
      );
    });
  const stop = () => {
    for (const track of stream.getTracks()) track.stop();
  };
  if (signal.aborted) stop();
  signal.throwIfAborted();
  signal.addEventListener("abort", stop);
  Object.assign(video, { srcObject: stream, muted: true, playsInline: true });
  await video.play();
}

/**
 * Whether it still gives pictures. One that was unplugged leaves its last frame in `video`.
 * @param {HTMLVideoElement} video
 */
export const isLive = (video) =>
  video.srcObject instanceof MediaStream &&
  !video.paused &&
  video.srcObject.getVideoTracks().some((track) => track.readyState === "live" && !track.muted);

/**
 * @param {HTMLVideoElement} video
 * @param {number} longest
 */
function draw(video, longest) {
  const scale = Math.min(1, longest / Math.max(video.videoWidth, video.videoHeight));
  const canvas = h("canvas", {
    width: Math.ceil(video.videoWidth * scale),
    height: Math.ceil(video.videoHeight * scale),
  });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return context;
}

/**
 * The frame of this moment, as a JPEG of up to `longest` pixels a side.
 * @param {HTMLVideoElement} video
 * @param {number} longest
 */
export function snapshot(video, longest) {
  // toBlob would wait for the browser to be idle, which beside a playing video can take a second.
  const [, base64 = ""] = draw(video, longest).canvas.toDataURL("image/jpeg", 0.92).split(",");
  return new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], {
    type: "image/jpeg",
  });
}

/** @param {HTMLVideoElement} video */
export function isDark(video) {
  const context = draw(video, 16);
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const greens = data.filter((_, i) => i % 4 === 1);
  return greens.reduce((sum, value) => sum + value, 0) / greens.length < 35;
}
