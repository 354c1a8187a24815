import { z } from 'zod';
import { isLanguage } from '../text/languages.js';

const MULTICONER_LANGUAGES = ['bn', 'de', 'en', 'es', 'fa', 'hi', 'ko', 'nl', 'ru', 'tr', 'zh'];
/** What Wikimedia allows a client that names its operator and does not log in. */
export const MOST_REQUESTS_PER_MINUTE = 200;

const endpoint = z
  .url({ protocol: /^https?$/, abort: true, error: 'expected an http or https address' })
  .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'expected an address with no password, query or fragment');

/** It goes into a header, so it is printable ASCII, without the brackets that would end its comment. */
const contact = z
  .string()
  .regex(/^[ -'*-[\]-~]{1,200}$/, 'expected one line of plain ASCII, without round brackets or backslashes')
  .regex(/\S@\S+\.\S|https?:\/\/\S/, 'expected your email address, or the address of your page');

export const wikidataSchema = z
  .strictObject({
    /** A JSON dump. */
    dump: z.string().min(1).optional(),
    /** The languages whose names the index keeps, beside the one being built. */
    languages: z.array(z.string().refine(isLanguage, 'not a language that Wikidata has')).default(MULTICONER_LANGUAGES),
    /** How Wikimedia can reach whoever runs this. The live source needs it. */
    contact: contact.optional(),
    sparqlEndpoint: endpoint.default('https://query.wikidata.org/sparql'),
    apiEndpoint: endpoint.default('https://www.wikidata.org/w/api.php'),
    /** To each of the two services. */
    requestsPerMinute: z.number().positive().default(150),
    /** An answer is used for this long. */
    cacheDays: z.number().positive().default(7),
    /** Of a larger class, only the items with an article in the language's Wikipedia are fetched. */
    maxClassItems: z.int().positive().max(1_000_000).default(100_000),
  })
  .refine(
    ({ requestsPerMinute, sparqlEndpoint, apiEndpoint }) =>
      requestsPerMinute <= MOST_REQUESTS_PER_MINUTE ||
      ![sparqlEndpoint, apiEndpoint].some((url) => /^https?:\/\/([^/]*\.)?wikidata\.org\b/i.test(url)),
    { path: ['requestsPerMinute'], error: `Wikidata allows at most ${MOST_REQUESTS_PER_MINUTE}` },
  );

export type LiveSettings = Required<Omit<z.infer<typeof wikidataSchema>, 'dump' | 'languages'>>;
