import type { ItemStory, Story } from '../gazetteer/explain.js';
import { count } from '../text/figures.js';
import { formatTable } from './terminal.js';

const ITEMS_SHOWN = 20;

function formatItem({ id, name, source, label, chance, role, path, rule, overridden }: ItemStory): string {
  const classes = path.map((own) => (own.name ? `${own.name} (${own.id})` : own.id)).join(' > ');
  const outcome = [overridden ? `${label}, by your override` : `${label} ${chance.toFixed(2)}`, rule].filter(Boolean);
  return `${id} "${name}", ${source}\n  ${role ? `${role}: ${classes}` : 'no class'}\n  ${outcome.join('; ')}`;
}

function formatUses({ mentions, unlabelled, partial }: NonNullable<Story['uses']>): string {
  const counts = [...Object.entries(mentions), ['no entity', unlabelled], ['part of a mention', partial]] as const;
  const parts = counts.filter(([, times]) => times > 0).map(([use, times]) => `${count(times)} as ${use}`);
  return `In the training text: ${parts.join(', ')}`;
}

export function formatStory({ name, kept, reason, items, uses, labels, matches }: Story): string {
  const likeliest = [...items].sort((a, b) => b.chance - a.chance).slice(0, ITEMS_SHOWN);
  const verdicts = labels.map((own) => [
    own.label,
    own.kept ? 'kept' : 'dropped',
    own.rule,
    own.chance?.toFixed(2) ?? '',
  ]);
  const otherwise = kept ? [] : matches;
  return [
    `"${name}" is ${kept ? '' : 'not '}in the gazetteer${reason ? `: ${reason}` : ''}.`,
    verdicts.length > 0 && formatTable([['label', '', 'by', 'chance'], ...verdicts], 3),
    otherwise.map(({ label, how, ids }) => `It matches as ${label} by ${how}. ${ids.join(' ')}`.trim()).join('\n'),
    uses && formatUses(uses),
    likeliest.map(formatItem).join('\n'),
    items.length > ITEMS_SHOWN && `--json has ${count(items.length - ITEMS_SHOWN)} more items.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
