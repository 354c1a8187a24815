import { isGenerated, SOURCE_ATTRIBUTE } from '../corpus/held-out.js';
import { type Mention, mentionsOf, type TaggedSentence } from '../corpus/sentence.js';
import { styleOf } from '../corpus/style.js';
import { schemeOf, type Scheme, type Span, tagsOf } from '../corpus/tags.js';
import type { Gazetteer } from '../gazetteer/store.js';
import { getOrCreate, range } from '../platform/collections.js';
import { type Random, seededRandom } from '../platform/random.js';
import { keyOfTokens } from '../text/normal-form.js';
import { spell, type TextStyle, tokenize } from '../text/tokens.js';

const DRAWS = 10;
/** Longer names are mostly official titles, which nobody writes in a sentence. In characters. */
const LONGEST_NAME = 50;
const NO_VALUE = '_';

/** Another name of the mention's label, as the corpus would write it. */
function drawName(
  { key, label }: Mention,
  gazetteer: Gazetteer,
  style: TextStyle,
  random: Random,
): string[] | undefined {
  for (let draw = 0; draw < DRAWS && gazetteer.canDraw(label); draw++) {
    const entry = gazetteer.draw(label, random);
    if (!entry || entry.key === key || entry.name.length > LONGEST_NAME) continue;
    const tokens = tokenize(entry.name, style).map(({ text }) => spell(text, style));
    if (keyOfTokens(tokens.slice(0, 1)) && keyOfTokens(tokens.slice(-1))) return tokens;
  }
  return undefined;
}

function replaceMentions(
  sentence: TaggedSentence,
  nameFor: (mention: Mention) => string[] | undefined,
  scheme: Scheme,
): Omit<TaggedSentence, 'attributes'> {
  const rows = sentence.tokens.map((token, place) => ({ token, columns: sentence.columns?.[place] ?? [] }));
  const result: typeof rows = [];
  const spans: Span[] = [];
  const names = new Map<string, string[] | undefined>();
  let copied = 0;
  for (const mention of mentionsOf(sentence)) {
    result.push(...rows.slice(copied, mention.start));
    // A name that the sentence repeats is replaced alike.
    const name = getOrCreate(names, `${mention.label} ${mention.key}`, () => nameFor(mention));
    const columns = rows[mention.start]!.columns.map(() => NO_VALUE);
    const written = name?.map((token) => ({ token, columns })) ?? rows.slice(mention.start, mention.end);
    spans.push({ start: result.length, end: result.push(...written), label: mention.label });
    copied = mention.end;
  }
  result.push(...rows.slice(copied));
  return {
    tokens: result.map(({ token }) => token),
    tags: tagsOf(spans, result.length, scheme),
    ...(sentence.columns && { columns: result.map(({ columns }) => columns) }),
  };
}

/**
 * The GAIN paper's data-wiki: the sentences, followed by as many again with their entities replaced from the gazetteer.
 * Sentences with nothing to replace leave their turn to the others.
 */
export function withDataWiki(
  sentences: readonly TaggedSentence[],
  gazetteer: Gazetteer,
  seed: number,
): TaggedSentence[] {
  const [style, scheme] = [styleOf(sentences), schemeOf(sentences)];
  const sources = range(sentences.length).filter(
    (index) =>
      !isGenerated(sentences[index]!) && mentionsOf(sentences[index]!).some(({ label }) => gazetteer.canDraw(label)),
  );
  const random = seededRandom(seed, 'data-wiki');
  const generated = range(sources.length > 0 ? sentences.length : 0).map((turn) => {
    const index = sources[turn % sources.length]!;
    return {
      ...replaceMentions(sentences[index]!, (mention) => drawName(mention, gazetteer, style, random), scheme),
      attributes: { id: `data-wiki-${turn + 1}`, domain: 'data-wiki', [SOURCE_ATTRIBUTE]: String(index + 1) },
    };
  });
  return [...sentences, ...generated];
}
