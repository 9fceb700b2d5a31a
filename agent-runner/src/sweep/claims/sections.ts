/** Remembers what each heading and lead-in announces, for the passages that follow it. */
import type { Passage } from "../markdown/passages.ts";
import type { Sentence } from "../markdown/sentences.ts";
import { type Topic, topicOf } from "./topics.ts";

export interface Section {
  topic: Topic;
  title: string;
  /** Set where the title covers much besides its entries, as a note's own title does. */
  isDistant?: boolean;
}

/** A longer line introduces its list with a sentence, whose words are not a title's. */
const MAX_TITLE = { withColon: 80, without: 40 };

/** As in "Phase 2: in progress", whose paragraphs say what the phase is. */
const NAMES_A_STAGE = /^[A-Za-z]{3,12} \d/;

export class Sections {
  private readonly announced = new Map<Passage | undefined, Section | undefined>();

  constructor(ofNote: Section | undefined) {
    this.announced.set(undefined, ofNote && distant(ofNote));
  }

  over(passage: Passage): Section | undefined {
    const isLed = passage.leadIn && this.announced.has(passage.leadIn);
    return this.announced.get(isLed ? passage.leadIn : passage.heading);
  }

  addHeading(heading: Passage): void {
    const outer = this.over(heading);
    const topic = topicOf(heading.spoken);
    const own = ownSection(topic, heading.text, outer);
    const isPart = !outer?.isDistant || topic === "near";
    const section = own ?? (isPart ? outer : outer && nested(outer));
    this.announced.set(
      heading,
      section && (!own || heading.level === 1 || NAMES_A_STAGE.test(heading.text))
        ? distant(section)
        : section,
    );
  }

  /** Takes the last sentence of a paragraph or item, and whether it claims that work is open. */
  addLeadIn({ passage, text, spoken }: Sentence, claimsOpenWork: boolean): void {
    const hasColon = text.endsWith(":");
    const isTitle = text.length < (hasColon ? MAX_TITLE.withColon : MAX_TITLE.without);
    const named = isTitle ? topicOf(spoken) : undefined;
    const outer = this.over(passage);
    const own = ownSection(hasColon && claimsOpenWork ? "open" : named, text, outer);
    if (own) this.announced.set(passage, own);
    else if (passage.kind === "item") this.announced.set(passage, outer && nested(outer));
  }
}

/** "Phase 2" under "Backlog" is still backlog. */
function ownSection(topic: Topic | undefined, title: string, outer?: Section): Section | undefined {
  return !topic || (topic === "near" && outer?.topic === "open") ? undefined : { topic, title };
}

function distant(section: Section): Section {
  return { ...section, topic: section.topic === "state" ? "near" : section.topic, isDistant: true };
}

/** Lines nested in an entry are its details. Under open work they are open too, but under a state they seldom give one. */
function nested(section: Section): Section {
  return section.topic === "state" || (section.topic === "open" && section.isDistant)
    ? { ...section, topic: "near" }
    : section;
}
