// What `src/report/page` writes into the page. An action is an index into the columns of `Actions`.

/** A case, or the stretch of it that the page holds. */
interface Lane {
  name: string;
  /** Its number in the log. */
  case: number;
  /** The number of its actions that come before the stretch. */
  skipped: number;
  first: number;
  count: number;
  /** Its number of actions in the log. */
  total: number;
  score: number;
  unusual: boolean;
  reason: string;
  /** The actions that the reason points to. */
  odd: number[];
  /** Its value for each of the filters. */
  values: (string | null)[];
}

interface Actions {
  type: number[];
  /** Since the clock's origin. With delays it is since the case began, and with no time it is the position. */
  time: number[];
  /** Minutes ahead of UTC. */
  offset: number[] | null;
  line: number[];
  file: number[] | null;
  /** -1 for a passive action. */
  phase: number[];
  quote: string[];
}

interface Story {
  /** Whether links come from shared ids, and not from rules. */
  isInferred: boolean;
  /** Four numbers for each link: cause, effect, fact and certainty. */
  links: number[];
  facts: string[];
  certainties: string[];
  /** An action for each of its links to one that the page does not hold. */
  cut: number[];
  key: number[];
  gaps: [action: number, text: string][];
  involved: [action: number, lane: number][];
}

interface Moment {
  kind: "unusual" | "key" | "gap" | "rare" | "chosen";
  action: number;
  title: string;
  text: string;
  chain: number[];
  isCausal: boolean;
}

interface Finding {
  kind: string;
  title: string;
  total: number;
  lanes: number[];
}

type Shown = [event: string, delay: string | null] | null;
type Column = [own: Shown, normal: Shown, isOdd: boolean];

interface Pairing {
  name: string;
  isExcerpt: boolean;
  columns: Column[];
}

interface Change {
  from: string;
  event: string;
  isDelay: boolean;
  values: [number, number];
  words: [string, string];
  cases: [number, number];
  sentence: string;
}

interface Level {
  share: number;
  edges: number;
}

interface Histogram {
  median: string;
  bins: { label: string; count: number }[];
}

interface Edge {
  from: number;
  to: number;
  label: string;
  detail: string;
  delays: Histogram | null;
}

interface Figure {
  name: "chain" | "automaton" | "hmm";
  about: string;
  transitions: number;
  levels: Level[];
  nodes: { label: string; state: number | null }[];
  edges: Edge[];
  otherTypes: string | null;
  /** The state that each action leads to, or -1. */
  states: number[];
}

interface Data {
  title: string;
  sentences: string[];
  types: string[];
  typeCounts: [string, number][];
  typeTotal: number;
  caseTotal: number;
  phases: string[];
  files: string[];
  clock: { kind: "calendar" | "number" | "delay"; seconds: boolean; origin: number } | null;
  lanes: Lane[];
  filters: string[];
  actions: Actions;
  story: Story | null;
  /** Each runs up to the next. One with the phase -1 is named after its first action. */
  episodes: [first: number, phase: number][];
  moments: Moment[];
  findings: Finding[];
  /** By lane. */
  pairings: Record<string, Pairing | undefined>;
  spread: { box: number[]; fence: number; dots: [lane: number, value: number][] };
  changes: { total: number; listed: Change[] } | null;
  figures: Figure[];
  leftOut: string[];
  facts: [string, string][];
  fingerprint: string;
  command: string | null;
}
