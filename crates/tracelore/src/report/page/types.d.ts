// Generated from the structs of this folder by `UPDATE_TYPES=1 cargo test scripts_types`.

type Actions = { type: Array<number>,
/**
 * Since the clock's origin. With delays it is since the case began, and with no time it is the position.
 */
time: Array<number>,
/**
 * Minutes ahead of UTC.
 */
offset: Array<number> | null, line: Array<number>, file: Array<number> | null,
/**
 * -1 for a passive action.
 */
phase: Array<number>, quote: Array<string>, };

type Bin = { label: string, count: number, share: string, };

type Change = { from: string, event: string, isDelay: boolean, values: [number, number], words: [string, string], cases: [number, number], sentence: string, };

type ChangeList = { total: number, listed: Array<Change>, };

type Clock = { kind: "calendar" | "number" | "delay", seconds: boolean, origin: number, };

/**
 * The event of the unusual case, that of the normal one, and whether the first is odd.
 */
type Column = [Shown | null, Shown | null, boolean];

/**
 * What the script is given.
 */
type Data = { title: string, types: Array<string>, files: Array<string>, clock: Clock | null, lanes: Array<Lane>, filters: Array<string>, actions: Actions, graph: Graph | null, leftOut: Array<string>,
/**
 * How many secrets were masked, in a sentence.
 */
masked: string | null,
/**
 * What notes are kept under.
 */
fingerprint: string, sentences: Array<string>, moments: Array<Moment>, caseTotal: number,
/**
 * The name of each phase.
 */
phases: Array<string>,
/**
 * The first action and the phase of each. One with the phase -1 is named after its first action.
 */
episodes: Array<[number, number]>, findings: Array<Finding>,
/**
 * By lane.
 */
pairings: { [key in number]: Pairing }, spread: Spread, figures: Array<Figure>,
/**
 * None unless the baseline is a log.
 */
changes: ChangeList | null, facts: Array<[string, string]>, command: string | null,
/**
 * The commonest event types, and how many there are in all.
 */
typeCounts: Array<[string, number]>, typeTotal: number, };

type Edge = { from: number, to: number, label: string, detail: string, delays: Histogram | null, };

type Figure = { name: "chain" | "automaton" | "hmm", about: string, transitions: number, levels: Array<Level>,
/**
 * Those of the most detailed level. The others have the first so many of them.
 */
nodes: Array<State>, edges: Array<Edge>,
/**
 * The state that each action leads to, or -1.
 */
states: Array<number>,
/**
 * What the event types that it does not know are drawn as.
 */
otherTypes: string | null, };

type Finding = { kind: string, title: string, total: number, lanes: Array<number>, };

type Graph = {
/**
 * Whether links come from shared ids, and not from rules.
 */
isInferred: boolean, hasRules: boolean,
/**
 * Four numbers for each link: cause, effect, fact and certainty.
 */
links: Array<number>, facts: Array<string>, certainties: Array<string>,
/**
 * An action for each of its links to one that the page does not hold.
 */
cut: Array<number>, key: Array<number>, gaps: Array<[number, string]>,
/**
 * An action, and the lane of another case that it involves.
 */
involved: Array<[number, number]>, };

type Histogram = { median: string, bins: Array<Bin>, };

/**
 * A case, or the stretch of it that the page holds.
 */
type Lane = { name: string,
/**
 * Its number in the log.
 */
case: number,
/**
 * The number of its actions that come before the stretch.
 */
skipped: number, first: number, count: number,
/**
 * Its number of actions in the log.
 */
total: number, score: number, unusual: boolean, reason: string,
/**
 * The actions that the reason points to.
 */
odd: Array<number>,
/**
 * Its value for each of the filters.
 */
values: Array<string | null>, };

type Level = {
/**
 * The share of the steps taken that its edges carry.
 */
share: string,
/**
 * Whether that is nearly all of them.
 */
isEnough: boolean, edges: number, };

type Moment = {
/**
 * Why it was chosen. The script adds `chosen`, for a moment that the reviewer picked.
 */
kind: string, action: number, title: string, text: string, chain: Array<number>, isCausal: boolean, };

/**
 * An unusual case beside the normal one called `name`.
 */
type Pairing = { name: string, isExcerpt: boolean, columns: Array<Column>, };

/**
 * An event and its delay.
 */
type Shown = [string, string | null];

/**
 * The thesis's box plot.
 */
type Spread = {
/**
 * The low whisker, the three quartiles and the high whisker.
 */
box: [number, number, number, number, number], fence: number,
/**
 * The lane and the value of the unusual cases, and of a sample of the others.
 */
dots: Array<[number, number]>, };

type State = { label: string, state: number | null, };
