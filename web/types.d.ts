// The parts of the API's answers that the page reads. docs/openapi.yaml has the whole.

interface Session {
  name: string;
  role: "admin" | "recognise";
  door: string | null;
}

interface Threshold {
  false_accept_rate: number;
  extrapolated: boolean;
}

interface Status {
  model: string;
  liveness: boolean;
  calibrated_to_site: boolean;
  identify: Threshold;
  verify: Threshold;
}

interface Face {
  box: [number, number, number, number];
  flaw: string | null;
  contested?: boolean;
  crop?: string;
}

interface Detection {
  width: number;
  height: number;
  faces: Face[];
}

interface Verification extends Threshold {
  match: boolean;
  score: number | null;
  threshold: number;
}

interface Person {
  id: string;
  person: string;
  samples: number;
  staff_id?: string;
  badge?: string;
  suspended?: boolean;
  valid_until?: string;
  doors?: string[];
}

interface PersonInFull extends Person {
  enrolments: { id: string; enrolled_at: string }[];
}

interface Door {
  door: string;
  mode: "face" | "badge+face" | "badge";
  camera: "server" | "remote" | "none";
  camera_up: boolean;
  liveness: boolean;
  has_outputs: boolean;
}

interface Decision {
  number: number;
  time: string;
  door: string;
  decision: "granted" | "denied";
  reason: string;
  detail: string | null;
  mode: string;
  person: string | null;
  id: string | null;
  candidate?: string | null;
  has_crop?: boolean;
}

interface Change {
  number: number;
  time: string;
  author: string;
  action: string;
  detail: string | null;
  person: string | null;
  id: string | null;
}

/** What a view gets. `signal` fires as the user leaves it. */
interface Visit {
  session: Session;
  /** What follows the view's name in the address. */
  target: string;
  signal: AbortSignal;
}
