import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bioTagSet, spansOf, tagsOf } from '../src/corpus/tags.js';
import { crfLoss, partialCrfLoss } from '../src/model/network/crf.js';
import { partialTaggingLoss, taggingLoss } from '../src/model/network/losses.js';
import { decode, Decoding } from '../src/model/inference/decoding.js';
import { tf } from '../src/model/network/tensorflow.js';
import { range, sum } from '../src/platform/collections.js';
import { seededRandom } from '../src/platform/random.js';

const TAGS = bioTagSet(['A', 'B']);
const named = (path) => path.map((tag) => TAGS[tag]);

function randomScores(seed, spread) {
  const random = seededRandom(seed);
  const row = () => TAGS.map(() => spread * (2 * random() - 1));
  return { row, random, crf: { start: row(), end: row(), transitions: TAGS.map(row) } };
}

/** Every valid BIO path, with its probability. */
function bruteForce(emissions, { start, end, transitions }) {
  const paths = emissions
    .reduce((shorter) => shorter.flatMap((path) => TAGS.map((_, tag) => [...path, tag])), [[]])
    .filter((path) => tagsOf(spansOf(named(path)), path.length).join() === named(path).join());
  const weights = paths.map((path) =>
    Math.exp(
      end[path.at(-1)] +
        sum(path.map((tag, word) => emissions[word][tag] + (word ? transitions[path[word - 1]][tag] : start[tag]))),
    ),
  );
  const whole = sum(weights);
  return paths.map((path, index) => ({ path, probability: weights[index] / whole }));
}

const anyLength = fc.integer({ min: 1, max: 4 });

test('decoding finds the likeliest valid path, and the probability of its spans', () =>
  fc.assert(
    fc.property(fc.nat(), anyLength, (seed, length) => {
      const { row, crf } = randomScores(seed, 2);
      const emissions = range(length).map(row);
      const [decoding, paths] = [new Decoding(emissions, crf), bruteForce(emissions, crf)];
      expect(decoding.path).toEqual(paths.reduce((a, b) => (b.probability > a.probability ? b : a)).path);
      for (const { path, probability } of paths) expect(decoding.probabilityOfPath(path)).toBeCloseTo(probability, 9);
      const chanceOf = (word, tag) => sum(paths.map(({ path, probability }) => (path[word] === tag ? probability : 0)));
      expect(decoding.marginals().map((row) => [...row])).toEqual(
        emissions.map((_, word) => TAGS.map((_, tag) => expect.closeTo(chanceOf(word, tag), 9))),
      );
      for (const span of spansOf(named(decoding.path))) {
        const holding = paths.filter(({ path }) =>
          spansOf(named(path)).some((own) => JSON.stringify(own) === JSON.stringify(span)),
        );
        expect(decoding.probability(span.start, span.end, decoding.path[span.start])).toBeCloseTo(
          sum(holding.map(({ probability }) => probability)),
          9,
        );
      }
    }),
  ));

test('the Span head finds the likeliest mentions that do not overlap, and their probability', () =>
  fc.assert(
    fc.property(fc.nat(), anyLength, (seed, length) => {
      const { random, crf } = randomScores(seed, 0);
      // Starts and then ends, each for none, A and B.
      const logits = range(length).map(() => range(6).map(() => 6 * random() - 3));
      const odds = ({ start, end, label }, own = label === 'A' ? 1 : 2) =>
        logits[start][own] - logits[start][0] + logits[end - 1][3 + own] - logits[end - 1][3];
      const taggings = bruteForce(
        logits.map(() => crf.start),
        crf,
      ).map(({ path }) => ({ path, spans: spansOf(named(path)) }));
      const weightOf = ({ spans }) => Math.exp(sum(spans.map((span) => odds(span))));
      const [decoding, best] = [decode('span', logits), taggings.reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a))];
      expect(decoding.path).toEqual(best.path);
      expect(decoding.probabilityOfPath(best.path)).toBeCloseTo(weightOf(best) / sum(taggings.map(weightOf)), 9);
      for (const span of best.spans) {
        const holding = taggings.filter(({ spans }) => JSON.stringify(spans).includes(JSON.stringify(span)));
        expect(decoding.probability(span.start, span.end, best.path[span.start])).toBeCloseTo(
          sum(holding.map(weightOf)) / sum(taggings.map(weightOf)),
          9,
        );
      }
    }),
  ));

test('the loss of a batch is its summed negative log-probability, even for extreme scores', () =>
  fc.assert(
    fc.property(
      fc.nat(),
      fc.array(anyLength, { minLength: 1, maxLength: 3 }),
      fc.constantFrom(1, 15),
      (seed, lengths, scale) => {
        const { row, random, crf } = randomScores(seed, 2);
        const emissions = lengths.map((length) => range(length).map(() => row().map((score) => score * scale)));
        const gold = emissions.map((own) => {
          const paths = bruteForce(own, crf);
          return paths[Math.floor(random() * paths.length)];
        });
        const loss = crfLoss(
          tf.tensor(emissions.flat()),
          gold.map(({ path }) => path),
          (name) => tf.tensor(crf[name.slice('crf.'.length)]),
        );
        expect(loss.arraySync()).toBeCloseTo(-sum(gold.map(({ probability }) => Math.log(probability))), 2.5);
      },
    ),
  ));

test('with partial labels, the loss is that of all paths, each weighted by its tags', () =>
  fc.assert(
    fc.property(fc.nat(), fc.array(anyLength, { minLength: 1, maxLength: 3 }), (seed, lengths) => {
      const { row, random, crf } = randomScores(seed, 2);
      const emissions = lengths.map((length) => range(length).map(row));
      const tagWeights = emissions.map((words) => words.map(() => TAGS.map(() => [0.001, 0.5, 1][(3 * random()) | 0])));
      const likelihoods = emissions.map((words, index) =>
        sum(
          bruteForce(words, crf).map(({ path, probability }) =>
            path.reduce((product, tag, word) => product * tagWeights[index][word][tag], probability),
          ),
        ),
      );
      const weights = (name) => tf.tensor(crf[name.slice('crf.'.length)]);
      const loss = partialCrfLoss(tf.tensor(emissions.flat()), tagWeights, weights);
      expect(loss.arraySync()).toBeCloseTo(-sum(likelihoods.map(Math.log)), 2.5);
    }),
    { numRuns: 30 },
  ));

test.each(['crf', 'softmax', 'span'])(
  '%s learns from sure labels as from gold, and from unknown ones nothing',
  (head) => {
    const { random, crf } = randomScores(1, 1);
    const gold = [[1, 2, 0, 3], [3, 3, 4], [0]];
    const logits = tf.tensor(range(8).map(() => range(head === 'span' ? 6 : 5).map(random)));
    const rest = [(name) => tf.tensor(crf[name.slice('crf.'.length)]), { sentences: 3, words: 8 }];
    const gradientOf = (loss, labels) => [
      ...tf
        .grad((x) => loss(head, x, labels, ...rest))(logits)
        .dataSync(),
    ];
    const weighted = (other) => gold.map((path) => path.map((own) => TAGS.map((_, tag) => (tag === own ? 1 : other))));
    const expected = gradientOf(taggingLoss, gold);
    expect(gradientOf(partialTaggingLoss, weighted(1e-9))).toEqual(expected.map((value) => expect.closeTo(value, 5)));
    expect(gradientOf(partialTaggingLoss, weighted(1))).toEqual(expected.map(() => expect.closeTo(0, 5)));
  },
);
