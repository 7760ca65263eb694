// The server's codes and figures, in plain words.

/** @param {number} rate */
export const odds = (rate) => `1 time in ${Math.round(1 / rate).toLocaleString("en")}`;

/**
 * @param {number} number
 * @param {string} one
 * @param {string} many
 */
export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/** @param {string} time */
export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * By reason or detail: what happened, for an operator; and what to do, for the person at the camera.
 * @type {Record<string, [string, string]>}
 */
const causes = {
  unknown: ["Not recognised", "Not recognised. Please ask at reception."],
  too_few_matches: ["Matched in too few pictures", "Step back, and try again."],
  ambiguous: ["Looks like two enrolled people", "Please use your badge, or ask at reception."],
  spoof: ["Looked like a photo or a screen", "Please ask at reception."],
  poor_image: ["The picture was too poor", "Face the camera."],
  too_small: ["The face was too small", "Come closer."],
  too_close: ["Too close to the camera or to another face", "Step back a little."],
  cut_off: ["The face was cut off by the edge", "Move to the middle."],
  badly_lit: ["The face was too dark or washed out", "Too dark or too bright. Find even light."],
  side_on: ["The face was turned away", "Face the camera."],
  blurred: ["The face was blurred", "Hold still."],
  unclear: ["The face was covered or unclear", "Face the camera, and uncover your face."],
  too_brief: ["Left before a decision", "Look at the camera a moment longer."],
  no_face: ["A badge was shown, and no face", "Show your badge again, and look at the camera."],
  unknown_badge: ["The badge is not known", "This badge is not known."],
  badge_needed: ["A badge is needed", "Show your badge."],
  suspended: ["Suspended", "Please ask at reception."],
  expired: ["Their access has run out", "Please ask at reception."],
  wrong_door: ["Not allowed at this door", "Please ask at reception."],
  no_photo: ["The badge's holder has no photo", "Please ask at reception."],
  no_camera: ["A face is needed, and the door has no camera", "Please use another door."],
  slowed: ["Too many failed tries", "Wait a moment, and try again."],
  offline: ["The database has been away for too long", "Ask for help."],
  too_late: ["The computer was too slow to open in time", "Step back, and try again."],
};

/** @param {string} flaw */
export const problem = (flaw) => causes[flaw]?.[0] ?? flaw;

/** @param {string} flaw */
export const advice = (flaw) => causes[flaw]?.[1] ?? "Please ask at reception.";

/** @param {Decision} decision */
export function why({ reason, detail, mode, candidate }) {
  if (reason === "manual") return `Opened with the key “${detail}”`;
  if (reason === "match") return mode === "badge" ? "Known badge" : "Recognised";
  return problem(detail ?? reason) + (candidate ? `; may have been ${candidate}` : "");
}

/** @param {{person: string | null, id: string | null}} subject */
export const who = ({ person, id }) => person ?? (id ? "A removed person" : "");

/** @type {Record<string, string>} */
const actions = {
  add_person: "Added",
  add_sample: "Photo enrolled",
  force_sample: "Photo enrolled against a refusal",
  remove_sample: "Photo erased",
  rename: "Renamed",
  merge: "Merged with another entry",
  remove_person: "Removed and erased",
  calibrate: "Thresholds calibrated",
  reset_calibration: "Calibration reset",
  restore: "Gallery restored from a backup",
  import: "People imported",
  encrypt: "Gallery encrypted under a new key",
  reembed: "Gallery moved to another pack",
  erase_crops: "Face crops erased",
  keep_crops: "Face crops kept again",
};

/** @param {Change} change */
export const what = ({ action, detail }) =>
  action === "set_access"
    ? `Access changed: ${detail?.replaceAll("_", " ")}`
    : (actions[action] ?? action);
