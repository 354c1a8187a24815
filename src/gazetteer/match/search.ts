import { range } from '../../platform/collections.js';
import { hasCapital } from '../../text/case.js';
import { inflectionOf } from '../../text/inflection.js';
import { memoizedByWord, KeyedTokens, utf8Of } from '../../text/keyed-tokens.js';
import type { NormalForm } from '../../text/normal-form.js';
import { mayHoldEnd } from '../../text/sentences.js';
import { qid } from '../../wikidata/item.js';
import { type Condition, type MatchOptions, unpackConditions } from '../store/entries.js';
import { decodeFacts, type Fact } from '../store/facts.js';
import { withoutFragments } from './fragments.js';
import { type ExtraMatcher, type How, LONGEST_GAP, type Match, matchInSlices } from './matcher.js';
import { NOWHERE, type Trie } from '../store/trie.js';

/** A stored key that matches the text from the current start up to `end`. */
interface Hit {
  end: number;
  inflected: boolean;
  facts: Fact[];
}

const NO_BASES: readonly string[] = [];
const STOP = '.'.charCodeAt(0);
const SHARP = '#'.charCodeAt(0);
/** In bytes: three letters of Arabic or Hebrew. A shorter word may only begin a name, as Tel does. */
const SHORTEST_AFTER_PREFIX = 6;
const isExact = ({ kind }: Fact): boolean => kind === 'name' || kind === 'borrowed' || kind === 'added';
const isExcluded = ({ kind }: Fact): boolean => kind === 'ordinary' || kind === 'blocked';
const isOrdinary = ({ kind }: Fact): boolean => kind === 'ordinary';
const isConditions = ({ kind }: Fact): boolean => kind === 'conditions';
const ORDINARY: Fact = { kind: 'ordinary', label: 0, singleUse: false, items: [] };

/** Finds a packed gazetteer's names, in tokens or in raw text. */
export class Search {
  private readonly tokens: KeyedTokens;
  private readonly prefixes: boolean;
  /** The trie's offset after a leading full stop, as in .NET. NOWHERE if no name has one. */
  private readonly afterStop: number;
  private readonly everyWord: boolean;
  private readonly afterApostrophe: boolean;
  private readonly basesOf: (word: string) => readonly string[];
  /** By the last byte of a word's key, whether it may be inflected. */
  private readonly mayInflect = new Uint8Array(256);
  private hits: Hit[] = [];
  /** The token at which the hits begin. */
  private start = 0;

  constructor(
    private readonly trie: Trie,
    private readonly labels: readonly string[],
    private readonly options: MatchOptions & { lang: string },
    normalForm: NormalForm,
    private readonly extra: readonly ExtraMatcher[] = [],
  ) {
    const inflection = options.inflection ? inflectionOf(options.lang) : undefined;
    this.tokens = new KeyedTokens(normalForm);
    this.afterStop = trie.step(trie.root, STOP);
    this.prefixes = inflection?.prefixes ?? false;
    this.everyWord = inflection?.everyWord ?? false;
    this.afterApostrophe = inflection?.afterApostrophe ?? false;
    this.basesOf = memoizedByWord((word) => inflection?.basesOf(word).map(utf8Of) ?? NO_BASES);
    for (const final of inflection?.finals ?? '') this.mayInflect[Buffer.from(final).at(-1)!] = 1;
  }

  inTokens(tokens: readonly string[], withSingleUse: boolean): Match[] {
    this.tokens.readTokens(tokens);
    return this.search(withSingleUse);
  }

  /** Offsets are string indexes. `isOneName` is asked of each phrase that may hold a sentence's end. */
  inText(text: string, isOneName: (phrase: string) => boolean): Match[] {
    this.tokens.readText(text);
    return this.placeInText(text, isOneName, this.search(true));
  }

  /** The same, with a `pause` after each slice of the extra matchers' work, which is the slow part. Other searches may run in it. */
  async inTextSliced(
    text: string,
    isOneName: (phrase: string) => boolean,
    pause: () => Promise<void>,
  ): Promise<Match[]> {
    await pause();
    if (this.extra.length === 0) return this.inText(text, isOneName);
    this.tokens.readText(text);
    const texts = this.tokenTexts();
    const extraMatches: Match[][] = [];
    for (const matcher of this.extra) extraMatches.push(await matchInSlices(matcher, texts, pause));
    this.tokens.readText(text);
    return this.placeInText(text, isOneName, this.search(true, extraMatches));
  }

  close(): void {
    for (const matcher of this.extra) matcher.close?.();
  }

  /** Changes the matches' offsets from tokens to string indexes, and drops those that run across sentences. */
  private placeInText(text: string, isOneName: (phrase: string) => boolean, matches: Match[]): Match[] {
    const { tokens } = this;
    let kept = 0;
    for (const match of matches) {
      const { start, end } = match;
      match.start = tokens.textStart(start);
      match.end = tokens.textEnd(end - 1);
      if (end - start === 1 || !mayHoldEnd(text, match) || isOneName(text.slice(match.start, match.end)))
        matches[kept++] = match;
    }
    if (kept < matches.length) matches.length = kept;
    return matches;
  }

  private tokenTexts(): string[] {
    return range(this.tokens.count).map((token) => this.tokens.text(token));
  }

  private extraMatches(): Match[][] {
    const texts = this.tokenTexts();
    return this.extra.map((matcher) => matcher.match(texts));
  }

  /** `extraMatches` has each extra matcher's, if they are already known. */
  private search(withSingleUse: boolean, extraMatches?: Match[][]): Match[] {
    const { tokens } = this;
    const matches: Match[] = [];
    for (let start = 0; start < tokens.count; start++) {
      const hits = this.hitsFrom(start);
      for (let first = 0, after = 0; first < hits.length; first = after) {
        while (after < hits.length && hits[after]!.end === hits[first]!.end) after++;
        this.choose(start, hits.length === 1 ? hits : hits.slice(first, after), withSingleUse, matches);
      }
    }
    const all = this.extra.length > 0 ? this.withExtra(matches, extraMatches ?? this.extraMatches()) : matches;
    const { fragmentSigns } = this.options;
    return fragmentSigns ? withoutFragments(all, tokens, fragmentSigns) : all;
  }

  /** Sorted by end, and for each end the uninflected hit first. */
  private hitsFrom(start: number): Hit[] {
    if (this.hits.length > 0) this.hits = [];
    this.start = start;
    const { tokens, trie, afterStop } = this;
    if (tokens.keyEnd(start) > tokens.keyStart(start)) {
      this.follow(trie.root, start, false);
      if (this.prefixes) this.followBases(trie.root, start);
    }
    if (afterStop !== NOWHERE && !tokens.isPlain(start) && tokens.opensWithStop(start))
      this.follow(afterStop, start, false);
    if (this.hits.length > 1) this.hits.sort((a, b) => a.end - b.end || +a.inflected - +b.inflected);
    return this.hits;
  }

  private follow(from: number, first: number, inflected: boolean): void {
    const { tokens, trie } = this;
    for (let offset = from, token = first, gap = 0; token < tokens.count && gap < LONGEST_GAP; token++) {
      const start = tokens.keyStart(token);
      const end = tokens.keyEnd(token);
      gap = start === end ? gap + 1 : 0;
      if (gap === 1) this.followSharp(offset, token, inflected);
      if (gap > 0) continue;
      // A base form has the same first byte as its word, and most walks fail at that byte.
      const entered = trie.step(offset, tokens.bytes[start]!);
      if (entered === NOWHERE) return;
      if (this.mayInflect[tokens.bytes[end - 1]!] && !(this.afterApostrophe && tokens.isPlain(token)))
        this.followBases(offset, token);
      offset = trie.walk(entered, tokens.bytes, start + 1, end);
      if (offset === NOWHERE) return;
      this.addHit(offset, token + 1, inflected);
    }
  }

  private followBases(from: number, token: number): void {
    for (const base of this.basesOf(this.tokens.text(token))) {
      const offset = this.trie.walkKey(from, base);
      if (offset === NOWHERE) continue;
      if (!this.prefixes || base.length >= SHORTEST_AFTER_PREFIX) this.addHit(offset, token + 1, true);
      if (this.everyWord || this.prefixes) this.follow(offset, token + 1, true);
    }
  }

  /** Some corpora cut C# in two. */
  private followSharp(from: number, token: number, inflected: boolean): void {
    const offset = this.trie.step(from, SHARP);
    if (offset === NOWHERE || this.tokens.text(token) !== '#') return;
    this.addHit(offset, token + 1, inflected);
    this.follow(offset, token + 1, inflected);
  }

  private addHit(offset: number, end: number, inflected: boolean): void {
    const value = this.trie.valueAt(offset);
    if (value === NOWHERE) return;
    const facts = decodeFacts(this.trie.bytes, value);
    this.hits.push({ end, inflected, facts: facts.some(isConditions) ? this.applyConditions(facts, end) : facts });
  }

  /** Drops the names whose conditions the text up to `end` does not meet. With none left, the text is ordinary. */
  private applyConditions(facts: readonly Fact[], end: number): Fact[] {
    const { tokens, start } = this;
    const isCapitalised = range(end - start).some((index) => hasCapital(tokens.text(start + index)));
    const isMet = (condition: Condition): boolean =>
      condition === 'one word' ? end - start === 1 : isCapitalised || (condition !== 'capital' && !tokens.isCased);
    const unmet = facts.filter((fact) => isConditions(fact) && !unpackConditions(fact.items[0]!).every(isMet));
    const left = facts.filter(
      (fact) => isExcluded(fact) || !(isConditions(fact) || unmet.some(({ label }) => label === fact.label)),
    );
    return left.some(isExact) ? left : [...left, ORDINARY];
  }

  /** At one extent, exact names take precedence over other spellings, and those over inflected forms. */
  private choose(start: number, hits: readonly Hit[], withSingleUse: boolean, matches: Match[]): void {
    const { end, inflected, facts } = hits[0]!;
    const before = matches.length;
    if (!inflected) {
      for (const fact of facts) {
        if (!isExact(fact) || (fact.singleUse && !withSingleUse)) continue;
        matches.push({ start, end, label: this.labels[fact.label]!, ids: fact.items.map(qid), how: fact.kind as How });
      }
      if (matches.length > before || facts.some(isExcluded)) return;
    }
    const usable = (fact: Fact): boolean => !isExcluded(fact) && (withSingleUse || !fact.singleUse);
    if (!inflected) this.merge(start, end, facts.filter(usable), 'spelling', matches);
    if (matches.length > before) return;
    const bases: Fact[] = [];
    for (const base of hits) {
      if (!base.inflected || base.facts.some(isOrdinary)) continue;
      const kept = base.facts.filter(usable);
      bases.push(...(kept.some(isExact) || base.facts.some(isExcluded) ? kept.filter(isExact) : kept));
    }
    this.merge(start, end, bases, 'inflection', matches);
  }

  /** One match for each label, with the items of all its names. */
  private merge(start: number, end: number, facts: Fact[], how: How, matches: Match[]): void {
    facts.sort((a, b) => a.label - b.label);
    for (let index = 0; index < facts.length;) {
      const { label } = facts[index]!;
      let { items } = facts[index++]!;
      while (facts[index]?.label === label) items = [...new Set([...items, ...facts[index++]!.items])];
      matches.push({ start, end, label: this.labels[label]!, ids: items.map(qid), how });
    }
  }

  private withExtra(matches: Match[], extraMatches: readonly Match[][]): Match[] {
    const extentOf = ({ start, end }: Match): number => start * (this.tokens.count + 1) + end;
    for (const found of extraMatches) {
      const taken = new Set(matches.map(extentOf));
      for (const match of found)
        if (!taken.has(extentOf(match)) && !this.isExcludedAt(match)) matches.push({ ...match });
    }
    return matches.sort((a, b) => a.start - b.start || a.end - b.end);
  }

  /** Whether the extent is an ordinary or blocked phrase, or a form of one. */
  private isExcludedAt({ start, end }: Match): boolean {
    return this.hitsFrom(start).some((hit) => hit.end === end && hit.facts.some(isExcluded));
  }
}
