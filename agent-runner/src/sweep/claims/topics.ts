/** What a heading, a lead-in or a note's name announces about the lines that it covers. */
import { PhraseSet } from "./phrase-set.ts";
import { DATE, HELD, oneOf, STAGE, UNDER_WAY, WORK } from "./words.ts";

/**
 * `open`: work that is not done. `state`: where things stand. `near`: plans and known faults, among
 * which status is common. `finished`: a record of past work. `lasting`: rules, procedures, reasons.
 */
export type Topic = "open" | "state" | "near" | "finished" | "lasting";

const THINGS = oneOf`work tasks? items? issues? questions? decisions? bugs? prs? pull~requests threads? problems?
  features? improvements? enhancements? ${STAGE} fixes changes actions? points? gaps? ideas? plans? branches
  directions? priorities loops? tickets? findings? risks? clean-?ups? steps? goals? additions? areas? candidates? extensions? refactors? milestones?`;

const PATTERNS: [Topic, string][] = [
  [
    "lasting",
    oneOf`^(?:how|why|when|if|before|after|always|never|do~not|don't)\b(?!~(?:not~now|resum\w+|we~resume|to~resume|(?:the~)?(?:launch|demo|beta|mvp|v?\d|going~live)))
      (?:lessons?|learnings?|gotchas?|pitfalls?|conventions?|rules?|principles?|guidelines?|preferences?|workflow|process|procedure|protocol|policy|patterns?|template|format|examples?|usage|commands?|troubleshooting|files|paths|caveats|watch~out~for|rationale|references?|related|see~also|non-goals|definition~of~done)(?:~learned)?$
      (?:considerations|architecture|background|constraints|invariants|limitations|stack|structure|overview)$ ^(?:key|design|active)~decisions ^what~(?:it~is|to~(?:do$|check|look~for|avoid)) ^recurring ^common~\w+ ^false~positives ^rejected (?:style|handling|flow|setup)$
      (?<!(?:implementation|rollout|launch|migration|mvp|\d)~)checklists?$ task~completion status~(?:codes?|values?|fields?|bar|line|enum) (?:http|exit|git|response)~status`,
  ],
  // Faults that a project lists as known are as often lasting limits.
  ["near", oneOf`^known~(?:issues|bugs|problems)`],
  [
    "open",
    oneOf`^next$ ^todos?~for next~(?:up|actions?|session|tasks?|priorit(?:y|ies)|work|${STAGE}) up~next immediate~${THINGS} must~fix
      what(?:'s|~is)?~(?:next(?!\.js)|left|remains|missing|not~(?:done|built|working|implemented)) to[~-]?dos?$ ^to[~-]?dos? backlog$ ^backlog roadmap$ ^roadmap
      (?:open|pending|remaining|outstanding|planned|upcoming|future|unresolved|deferred|unfinished|proposed|queued)~(?:\S+~){0,2}${THINGS} ^active~(?:work|tasks?|issues|bugs|prs|branches|${STAGE})
      ^(?:still~)?(?:open|remaining|planned|upcoming|future|later|missing|unresolved|queued|${HELD})(?:$|~?[/&]|~(?:and|for|to|until|from|on|by)\b)
      (?:remaining|planned|${HELD}|${UNDER_WAY}|later)$ ^${UNDER_WAY} still~(?:open|to~\w+|needed|missing) left~to~\w+ not~(?:yet|done|implemented|built|started)
      follow[~-]?ups?$ blockers?$ ^waiting(?:$|~on|~for) ^awaiting action~items (?:known|remaining|current|coverage|feature)~gaps ^gaps$ debt$ watch~?list
      ^to~(?:be~\w+|build|implement|fix|investigate|revisit|decide|resume)$ (?:implementation|execution|release|rollout|suggested|recommended|priority)~(?:order|plan|checklist)
      ^(?:near|short|medium|mid|long)[~-]term$ wish~?list (?:potential|possible)~(?:improvements|enhancements|features) ^(?:ideas|improvements)~for ${THINGS}~(?:left|remaining) (?:things|${THINGS})~to~(?:do|fix|build|implement|add|finish|port|migrate|revisit|decide|investigate) order~of~work \w+~next$ ^(?:unfinished|incomplete|unimplemented|untested)(?:$|~${THINGS}) parking~lot nice[~-]to[~-]haves? priorities$ ^uncommitted~${THINGS} ^p[0-3]~${THINGS}
      loose~ends carr(?:ied|y)[~-]?over ^at~risk ^left(?:overs?)?$ ^can~wait ^(?:must|should|could)[~-]haves? ^stretch(?:$|~goals) ^coming~(?:up|next|soon) ^on~deck ^someday ^icebox
      pick~(?:this~|it~)?up(?:$|~next|~from) ^(?:how~to~)?resum(?:e|ing)$ ^(?:before|for|after|post)[~-](?:the~)?(?:launch|demo|beta|mvp|going~live) ^not~(?:covered|tested|verified|working|wired|fixed)
      ^follow[~-]?ups? ^for~(?:next|later|tomorrow) ^(?:pushed|moved|postponed)~to~(?:v\d|${STAGE}) ^priorities~for ^(?:this|next)~(?:week|sprint|month|quarter|time) ^tomorrow ^(?:unverified|undecided|unanswered)$ ^questions~for
      what(?:'s|~is)?~(?:still|pending|blocked|open|planned|broken|needs|to~(?:do|build)~next) ^(?:things|${THINGS})~to~try$ ^to~(?:verify|test|try|add|review|write)$
      needs?~(?:work|attention|doing|fixing|review|verification|testing|decision) resume~(?:here|point) decisions?~needed`,
  ],
  [
    "state",
    oneOf`^(?:(?:current|overall|project|implementation|development|git|repo|build|test|deploy(?:ment)?|release|migration|branch|session|${STAGE})~){1,2}(?:status|state|progress)$
      ^(?:status|progress|now|branch)$ ^(?:${WORK}|ci|testing)~status$ ^(?:status|state|progress)~(?:as~of|at|snapshot|summary|update)
      ^current~(?:work~)?(?:focus|work|branch|version|priorit(?:y|ies)|goals?|situation|position|${STAGE})$ ^current~(?:\S+~){1,3}(?:results|metrics|numbers)$ so~far$ ^test~(?:counts?|results)$ ^running$
      where~(?:we|i|things|it)~(?:are|stands?|left~off|stopped) ^currently~(?:working|building|active|in|on) ^working~on`,
  ],
  [
    "finished",
    oneOf`completed? done shipped delivered resolved fixed merged history changelog what~works ^recent(?:ly)?`,
  ],
  [
    "near",
    oneOf`status state progress roadmap backlog todos? plans? planning hand-?off hand-?over milestones? ${STAGE}~?\d+ sprint
      ^(?:in~|for~)?v\d[\d.x]* ^q[1-4] improvements enhancements goals gates? ^committed$ current issues bugs findings baseline ^critical ^p[0-3] metrics stats snapshot
      next pending blocked blocking deferred parked future ideas gaps? debt follow-?ups? wip priorit(?:y|ies) ${UNDER_WAY}`,
  ],
];

const TOPICS = new PhraseSet(
  PATTERNS.map(([topic, group]) => [group, topic]),
  (source) => `\\b${source}\\b`,
);
const DATES = new RegExp(`(?:as of |updated |from )?\\b${DATE}\\b`, "g");
const MAX_WORDS = 8;

/** A title has parts, as in "Exporter — next steps (May)". Open work decides, else the first topic. */
export function topicOf(title: string): Topic | undefined {
  const parts = title
    .slice(0, 200)
    .toLowerCase()
    .replace(DATES, "")
    .replace(/[✅✓✔]/g, "(done)")
    .split(/[—–:(),]| --? /)
    .map((part) => part.replace(/^[^a-z]+/, "").replace(/[^a-z\d]{1,20}$/, ""))
    .filter((part) => part !== "" && part.split(" ").length <= MAX_WORDS);
  const topics = parts.map((part) => TOPICS.matchesIn(part)[0]?.phrase.label);
  if (topics.includes("open")) return "open";
  return topics.find((topic) => topic && topic !== "near") ?? topics.find(Boolean);
}
