// Runs in the browser, inside the page at /, so it may import only types. It inserts text nodes, and never HTML.
/// <reference lib="dom" />
import type { Explanation } from '../../gazetteer/explain.js';
import type { Match } from '../../gazetteer/match/matcher.js';
import type { Entity } from '../../index.js';

export interface PageLanguage {
  tag: string;
  direction: string;
  hues: [label: string, hue: number][];
  hasModel: boolean;
  hasGazetteer: boolean;
}

type Answer<Result> = (Result & { warning?: string }) | { error: string };
type Found = Match & { text: string };
type Child = Node | string;

/** What the browser's history keeps, so that Back shows it again. */
interface State {
  lang: string;
  text: string;
  tagged?: Answer<{ entities: Entity[] }> | undefined;
  matched?: Answer<{ matches: Found[] }> | undefined;
}

const IDS_SHOWN = 3;
const ITEMS_SHOWN = 20;
/** A longer selection is for copying. */
const LONGEST_NAME = 100;

const form = document.querySelector<HTMLFormElement>('#find')!;
const textInput = form.querySelector('textarea')!;
const languageInput = form.querySelector('select')!;
const fileInput = form.querySelector('input')!;
const whyForm = document.querySelector<HTMLFormElement>('#why')!;
const statusLine = document.querySelector('#status')!;
const results = document.querySelector('#results')!;
const panel = document.querySelector('aside')!;
const segmenter = new Intl.Segmenter('und', { granularity: 'word' });
const requests = { find: new AbortController(), explain: new AbortController() };

const language = (): PageLanguage => JSON.parse(languageInput.selectedOptions[0]!.dataset.about!) as PageLanguage;

function make(tag: string, children: readonly Child[], attributes: Record<string, string> = {}): HTMLElement {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}

const warning = (text: string): HTMLElement => make('p', [text], { class: 'warning', role: 'alert' });
const isolated = (text: string): HTMLElement => make('bdi', [text]);
const itemLink = (id: string, name: Child = id): HTMLElement =>
  make('a', [name], { href: `https://www.wikidata.org/wiki/${encodeURIComponent(id)}` });
const idLinks = (ids: readonly string[]): Child[] => [
  ...ids.slice(0, IDS_SHOWN).flatMap((id) => [itemLink(id), ' ']),
  ...(ids.length > IDS_SHOWN ? [`and ${ids.length - IDS_SHOWN} more`] : []),
];

function table(headings: readonly string[], rows: readonly Child[][][]): HTMLElement {
  const head = make(
    'tr',
    headings.map((heading) => make('th', [heading], { class: 'text', scope: 'col' })),
  );
  const cellOf = (cell: Child[], column: number): HTMLElement =>
    make('td', cell, { class: 'text', 'data-heading': headings[column]! });
  return make(
    'table',
    [
      make('thead', [head]),
      make(
        'tbody',
        rows.map((row) => make('tr', row.map(cellOf))),
      ),
    ],
    { class: 'cards' },
  );
}

/** Each word can be clicked. The segmenter is slow on a long string, so it is given short runs. */
function words(text: string): Child[] {
  return (text.match(/\s+|\S{1,500}/gu) ?? [])
    .flatMap((run) => [...segmenter.segment(run)])
    .map(({ segment, isWordLike }) => (isWordLike ? make('span', [segment], { 'data-name': segment }) : segment));
}

/** The leftmost-longest spans, each with all its labels. The markup is that of the reports' marks. */
function markedText(text: string, spans: readonly (Found | Entity)[]): HTMLElement {
  const { tag, direction, hues } = language();
  const hueOf = new Map(hues);
  const chosen: { start: number; end: number; labels: string[] }[] = [];
  for (const { start, end, label } of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = chosen.at(-1);
    if (last?.start === start && last.end === end) last.labels.push(label);
    else if (start >= (last?.end ?? 0)) chosen.push({ start, end, labels: [label] });
  }
  const parts = chosen.flatMap(({ start, end, labels }, index) => {
    const name = text.slice(start, end);
    const attributes = {
      style: `--hue: ${hueOf.get(labels[0]!) ?? 0}`,
      'data-name': name,
      ...(/\p{L}/u.test(name) && { dir: 'auto' }),
    };
    const mark = make('mark', [name, make('small', [labels.join(', ')], { dir: 'ltr' })], attributes);
    return [...words(text.slice(chosen[index - 1]?.end ?? 0, start)), make('span', [mark], { class: 'entity' })];
  });
  const rest = words(text.slice(chosen.at(-1)?.end ?? 0));
  return make('p', [...parts, ...rest], { class: 'sample', dir: direction, ...(tag && { lang: tag }) });
}

/** Spans with the same key share a row. */
function grouped<Span>(spans: readonly Span[], keyOf: (span: Span) => unknown[]): Span[][] {
  const groups = new Map<string, Span[]>();
  for (const span of spans) {
    const key = JSON.stringify(keyOf(span));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(span);
  }
  return [...groups.values()];
}

function nameCell([{ text }, ...repeats]: [{ text: string }, ...unknown[]]): Child[] {
  const button = make('button', [isolated(text)], { type: 'button', 'data-name': text });
  return repeats.length > 0 ? [button, ` × ${repeats.length + 1}`] : [button];
}

function entityTable(entities: readonly Entity[]): HTMLElement {
  const rows = grouped(entities, ({ text, label, item }) => [text, label, item?.id]).map(([first, ...repeats]) => {
    const { label, item } = first!;
    const scores = [first!, ...repeats].map(({ score }) => score.toFixed(2)).sort();
    const about =
      item &&
      make('small', [
        isolated(item.description ?? ''),
        `${item.description ? ' · ' : ''}${item.id}, score ${item.score.toFixed(2)}`,
      ]);
    const range = [...new Set([scores[0], scores.at(-1)])].join(' to ');
    return [
      nameCell([first!, ...repeats]),
      [label],
      [range],
      about ? [itemLink(item.id, isolated(item.name)), about] : ['none'],
    ];
  });
  return table(['Entity', 'Label', 'Score', 'Wikidata item'], rows);
}

function matchTable(matches: readonly Found[]): HTMLElement {
  const rows = grouped(matches, ({ text, label, how }) => [text, label, how]).map(([first, ...repeats]) => [
    nameCell([first!, ...repeats]),
    [first!.label],
    [first!.how],
    idLinks(first!.ids),
  ]);
  return table(['Name', 'Label', 'Found by', 'Wikidata items'], rows);
}

function section<Result>(
  id: string,
  title: string,
  answer: Answer<Result>,
  contentOf: (result: Result) => Child[],
): HTMLElement {
  const content =
    'error' in answer
      ? [warning(answer.error)]
      : [...(answer.warning ? [warning(answer.warning)] : []), ...contentOf(answer)];
  return make('section', [make('h2', [title]), ...content], { id });
}

function show({ text, tagged, matched }: State): void {
  const found = <Span extends Found | Entity>(
    spans: Span[],
    none: string,
    tableOf: (spans: Span[]) => Child,
  ): Child[] =>
    spans.length > 0 ? [markedText(text, spans), tableOf(spans)] : [make('p', [none]), markedText(text, [])];
  const noModel = make('p', [
    `This language has no model. To train one, run "wikigain build --lang ${languageInput.value}".`,
  ]);
  results.replaceChildren(
    tagged
      ? section('tag', 'Model', tagged, ({ entities }) => found(entities, 'The model found no entities.', entityTable))
      : make('section', [make('h2', ['Model']), noModel], { id: 'tag' }),
    matched
      ? section('match', 'Gazetteer', matched, ({ matches }) =>
          found(matches, 'The gazetteer found no names.', matchTable),
        )
      : '',
  );
  statusLine.textContent =
    matched && !('error' in matched)
      ? 'Click a word, or select several, to see why the gazetteer has or lacks it.'
      : '';
}

async function post<Result>(route: string, text: string, signal: AbortSignal): Promise<Answer<Result>> {
  const body = JSON.stringify({ lang: languageInput.value, text });
  const { size } = new Blob([body]);
  const limit = Number(form.dataset.limit);
  if (size > limit) {
    const bytes = `${size.toLocaleString('en')} bytes, and the limit is ${limit.toLocaleString('en')}`;
    return { error: `The text is too long: it takes ${bytes}. Split it, or run "wikigain tag --documents".` };
  }
  // Not a bare path: fetch refuses one if the page's address has a password in it.
  const address = new URL(route, location.origin + location.pathname);
  const response = await fetch(address, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
    signal,
  }).catch(() => undefined);
  if (!response) return { error: 'The server could not be reached. Check that it is running, and try again.' };
  const answer = (await response.json().catch(() => undefined)) as Answer<Result> | undefined;
  if (answer && (response.ok || 'error' in answer)) return answer;
  return {
    error: `The server failed: it answered ${`${response.status} ${response.statusText}`.trim()}, with no result. Try again, or see its log.`,
  };
}

/** Stops a request that is under way, and gives the signal for the next. */
function restart(request: keyof typeof requests): AbortSignal {
  requests[request].abort();
  return (requests[request] = new AbortController()).signal;
}

/** Takes down all that belonged to another text or language. */
function clear(): AbortSignal {
  const { tag, direction } = language();
  Object.assign(textInput, { lang: tag, dir: direction });
  restart('explain');
  panel.hidden = true;
  statusLine.textContent = '';
  results.replaceChildren();
  results.ariaBusy = 'false';
  return restart('find');
}

async function find(): Promise<void> {
  const signal = clear();
  const { hasModel, hasGazetteer } = language();
  const text = textInput.value;
  statusLine.textContent = 'Finding entities…';
  results.ariaBusy = 'true';
  const [tagged, matched] = await Promise.all([
    hasModel ? post<{ entities: Entity[] }>('tag', text, signal) : undefined,
    hasGazetteer ? post<{ matches: Found[] }>('match', text, signal) : undefined,
  ]);
  if (signal.aborted) return;
  const state: State = { lang: languageInput.value, text, tagged, matched };
  results.ariaBusy = 'false';
  show(state);
  const last = history.state as State | null;
  history[last && (last.text !== text || last.lang !== state.lang) ? 'pushState' : 'replaceState'](state, '');
}

function explanationOf({ name, kept, reason, labels, uses, items, matches }: Explanation): Child[] {
  const counts = uses && [
    ...Object.entries(uses.mentions),
    ['no entity', uses.unlabelled],
    ['part of a mention', uses.partial],
  ];
  const used = counts?.filter(([, times]) => times).map(([use, times]) => `${times} as ${use}`);
  const labelRows = labels.map(({ label, kept, rule, chance, features = [], conditions = [] }) => [
    [label],
    [
      `${kept ? 'kept' : 'dropped'}: ${rule}`,
      make('small', [conditions.length > 0 && kept ? `needs: ${conditions.join(', ')}` : '']),
    ],
    chance === undefined ? [] : [chance.toFixed(2)],
    features.map(({ feature, effect }) => make('small', [`${effect > 0 ? '+' : ''}${effect.toFixed(2)} ${feature}`])),
  ]);
  const itemRows = items
    .toSorted((a, b) => b.chance - a.chance)
    .slice(0, ITEMS_SHOWN)
    .map(({ id, name, description, source, label, chance, path, rule }) => [
      [itemLink(id, isolated(name)), make('small', [isolated(description ?? '')])],
      [source],
      [path.map((step) => step.name ?? step.id).join(' > ') || 'none'],
      [`${label} ${chance.toFixed(2)}`, make('small', [rule ?? ''])],
    ]);
  return [
    make('p', ['“', isolated(name), `” is ${kept ? '' : 'not '}in the gazetteer${reason ? `: ${reason}` : ''}.`]),
    ...(kept ? [] : matches).map(({ label, how, ids }) =>
      make('p', [`It matches as ${label} by ${how}. `, ...idLinks(ids)]),
    ),
    used?.length ? make('p', [`In the training text: ${used.join(', ')}.`]) : '',
    labels.length > 0 ? table(['Label', 'Decision', 'Chance', 'What moved it most'], labelRows) : '',
    items.length > 0 ? table(['Item', 'Has the name as', 'Classes', 'Likeliest label'], itemRows) : '',
  ];
}

async function explain(name: string): Promise<void> {
  const signal = restart('explain');
  const content = panel.querySelector('div')!;
  content.replaceChildren(make('h2', ['Explanation']), make('p', ['Asking the gazetteer…']));
  panel.hidden = false;
  const answer = await post<Explanation>('explain', name, signal);
  if (!signal.aborted) content.replaceChildren(section('explanation', 'Explanation', answer, explanationOf));
}

function restore(): void {
  const state = history.state as State | null;
  const isServed = state && Array.from(languageInput.options).some(({ value }) => value === state.lang);
  if (isServed) languageInput.value = state.lang;
  if (state) textInput.value = state.text;
  clear();
  if (isServed) show(state);
}

async function openFile(file: File): Promise<void> {
  try {
    textInput.value = new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    clear();
    return results.append(warning(`${file.name} is not UTF-8 text. Save it as that, and open it again.`));
  }
  await find();
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  void find();
});
whyForm.addEventListener('submit', (event) => {
  event.preventDefault();
  void explain(whyForm.querySelector('input')!.value);
});
results.addEventListener('click', ({ target }) => {
  const clicked = target as HTMLElement;
  const selected = clicked.closest('.sample') && getSelection()?.toString().trim();
  const name = selected || clicked.closest<HTMLElement>('[data-name]')?.dataset.name;
  if (name && name.length <= LONGEST_NAME) void explain(name);
});
languageInput.addEventListener('change', clear);
fileInput.addEventListener('change', () => void (fileInput.files?.[0] && openFile(fileInput.files[0])));
panel.querySelector('button')!.addEventListener('click', () => (panel.hidden = true));
addEventListener('keydown', ({ key }) => key === 'Escape' && (panel.hidden = true));
addEventListener('popstate', restore);
// A browser restores the form's own values after the script has run.
addEventListener('pageshow', restore);
