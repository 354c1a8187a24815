import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../platform/home.js';
import { Html, html, warningsOf } from '../../report/html.js';
import { hueOf } from '../../report/marks.js';
import { page } from '../../report/page.js';
import { directionOfLanguage, languageTagOf } from '../../text/direction.js';
import { MIX, MULTI } from '../../text/languages.js';
import type { Served } from '../registry.js';
import { LIMITS } from '../settings.js';
import type { PageLanguage } from './try-script.js';

const TRACK_NAMES = new Map([
  [MIX, 'Code-mixed'],
  [MULTI, 'Several languages'],
]);

let script: { code: string; hash: string } | undefined;

/** With the hash by which the pages' security policy allows it. */
export function tryScript(): { code: string; hash: string } {
  if (script) return script;
  const code = readFileSync(packageFile('dist/src/http/pages/try-script.js'), 'utf8');
  return (script = { code, hash: `sha256-${createHash('sha256').update(code).digest('base64')}` });
}

function optionOf({ lang, labels, model, gazetteer }: Served): Html {
  const tag = languageTagOf(lang);
  const name =
    TRACK_NAMES.get(lang) ?? (tag && new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(tag));
  const about: PageLanguage = {
    tag: tag ?? '',
    direction: directionOfLanguage(lang) ?? 'auto',
    hues: labels.map((label) => [label, hueOf(label, labels)]),
    hasModel: model !== undefined,
    hasGazetteer: gazetteer !== undefined,
  };
  return html`<option value="${lang}" data-about="${JSON.stringify(about)}">${name ? `${name} (${lang})` : lang}${!model && ', no model'}</option>`;
}

export function tryPage(languages: readonly Served[], problems: readonly string[]): Html {
  const withModelsFirst = languages.toSorted((a, b) => Number(!a.model) - Number(!b.model));
  const forms = html`<form id="find" data-limit="${LIMITS.bodyBytes}">
      <label class="wide">Text<textarea name="text" rows="7" placeholder="A sentence, or a whole document" required autofocus></textarea></label>
      <label>Language<select name="lang">${withModelsFirst.map(optionOf)}</select></label><button>Find entities</button>
      <label>Or open a file<input name="file" type="file" accept=".txt,.md,text/plain" /></label>
    </form>
    <p id="status" role="status"></p><div id="results"></div>
    <form id="why"><label>Ask the gazetteer about a name<input name="phrase" dir="auto" required /></label><button>Explain</button></form>
    <aside hidden tabindex="0" aria-label="Explanation"><button type="button">Close</button><div aria-live="polite"></div></aside>
    ${new Html(`<script type="module">${tryScript().code}</script>`)}`;
  return page('Find entities', [
    html`<nav><a href="reports">Reports</a><a href="openapi.json">OpenAPI</a><a href="metrics">Metrics</a></nav>`,
    warningsOf(problems),
    languages.length > 0
      ? forms
      : problems.length === 0 && html`<p>Nothing is published yet. Run <code>wikigain build</code>.</p>`,
  ]);
}
