import { count } from '../../text/figures.js';
import { type Content, html } from '../html.js';
import { type Advice, commandWords, gains, harms } from './fixes.js';
import type { Phrase } from './tallies.js';
import type { Effect, TriedEdit } from './trials.js';

const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

function describe({ gained, lost, falseHits }: Effect): string {
  const parts = [
    gained > 0 && `gains ${counted(gained, 'mention')}`,
    falseHits !== 0 && `${falseHits > 0 ? 'adds' : 'removes'} ${counted(Math.abs(falseHits), 'false hit')}`,
    lost > 0 && `loses ${counted(lost, 'mention')}`,
  ].filter(Boolean);
  return parts.length === 0 ? 'changes nothing' : `${parts.join(', ')}${lost > 0 ? '' : ', loses no mention'}`;
}

/** A fix's command, with its effects. Each word is isolated, or a right-to-left name would reorder its quotes. */
export function adviceCell(
  lang: string,
  action: TriedEdit['action'],
  { fix, effects, name, label }: Phrase & Advice,
): Content {
  if (!effects) return '';
  const { corpus, train } = effects;
  const words = commandWords(lang, { action, name, label }).map(
    (word, index) => html`${index > 0 && ' '}<span>${word}</span>`,
  );
  const why = harms(corpus, train) ? 'would do harm' : gains(corpus) ? 'is not shown to be safe' : 'would not help';
  return html`${fix ? html`<code class="command" dir="ltr">${words}</code>` : `None: ${action === 'add' ? 'adding' : 'blocking'} it ${why}.`}
    <small>Here it ${describe(corpus)}. ${train ? `On the training corpus it ${describe(train)}.` : 'There is no training corpus to try it on.'}</small>`;
}
