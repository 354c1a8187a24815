import type { Command } from 'commander';

/** What follows each command's name in its example. */
const EXAMPLES: Record<string, string> = {
  init: '--home /srv/wikigain',
  doctor: '--json',
  status: '--home /srv/wikigain',
  prune: '--keep 2 --dry-run',
  build: '--lang en --train en_train.conll --dump latest-all.json.gz',
  report: '--lang bn bn_test.conll --out report',
  serve: '--http-port 8080',
  worker: '--queue gpu --address temporal.example.org:7233 --tls',
  'schedule create': '--lang bn --every 7d',
  'schedule list': '--json',
  'schedule delete': '--lang bn',
  'wikidata import': 'latest-all.json.gz --langs bn,hi',
  'wikidata export': '--langs bn,hi --out names.json.gz',
  'gazetteer build': '--lang en --train en_train.conll',
  'gazetteer import': '--lang en lists',
  'gazetteer explain': '--lang en Grace Hopper',
  'gazetteer export': '--lang en --format spacy --out patterns.jsonl',
  'gazetteer add': '--lang en --label CORP "Acme Rockets"',
  'gazetteer block': '--lang en --label CW Yesterday',
  'gazetteer forget': '--lang en Yesterday',
  'gazetteer refresh': '--lang bn --dump latest-all.json.gz',
  'gazetteer versions': '--lang bn',
  'gazetteer diff': '--lang bn',
  'gazetteer rollback': '--lang bn',
  'gazetteer publish': '--lang bn 3f9c2a71d04be865',
  match: '--lang en sentences.txt',
  coverage: '--lang en en_dev.conll',
  'augment wiki': '--lang en --multiple 2 --out more.conll',
  'augment query': '--lang en --sentences 5000 --out queries.conll',
  'augment label': '--lang en --text articles/ --sentences 200 --to label-studio --out tasks.json',
  'augment mix': '--lang bn --out mixed.conll',
  train: '--lang en --train en_train.conll --head span --out model',
  ensemble: 'model-a model-b --dev en_dev.conll --out both',
  'embedding-search': '--lang en --train en_train.conll --episodes 20 --out searched',
  tag: '--lang en sentences.txt',
  link: '--lang en tagged.jsonl',
  export: '--lang en --out en-tagger',
  'experiment methods': '--lang en --epochs 2',
  'experiment coverage-trial': '--lang en --epochs 2',
  'experiment folds': '--lang en --epochs 2',
  score: 'en_dev.conll predicted.conll --errors mistakes.html',
  compare: 'en_dev.conll old.conll new.conll',
  'corpus stats': 'en_train.conll --dev en_dev.conll',
  'corpus convert': 'en_train.conll --to jsonl --out en_train.jsonl',
};

/** Ends each command's help with its example, and that of a group with those of its commands. */
export function addExamples(group: Command, prefix = ''): void {
  for (const command of group.commands) {
    const name = prefix + command.name();
    const lines = Object.entries(EXAMPLES)
      .filter(([fullName]) => `${fullName} `.startsWith(`${name} `))
      .map(([fullName, rest]) => `  wikigain ${fullName} ${rest}`);
    command.addHelpText('after', `\n${lines.length > 1 ? 'Examples' : 'Example'}:\n${lines.join('\n')}`);
    addExamples(command, `${name} `);
  }
}
