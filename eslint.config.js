import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';
import { noCycle } from './eslint.no-cycle.js';

/** From the top down. A folder may import those in later rows, and not its neighbours. */
const LAYERS = [
  ['cli'],
  ['service'],
  ['http'],
  ['activities'],
  ['refresh', 'report'],
  ['augment'],
  ['embedding-search'],
  ['model'],
  ['linking'],
  ['evaluate', 'gazetteer'],
  ['wikidata', 'corpus'],
  ['text'],
  ['platform'],
];
const TEMPORAL_LAYERS = ['cli', 'service', 'activities'];
/** In the two layers that train, importing a file of these folders loads TensorFlow. */
const TENSORFLOW_FOLDERS = ['network', 'training'];
const TRAINING_LAYERS = ['model', 'embedding-search'];

const restrict = (files, patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
});

function importRules(folder, row) {
  const barred = LAYERS.slice(0, row + 1)
    .flat()
    .filter((other) => other !== folder);
  const layering = [
    barred.length > 0 && {
      regex: `^\\.\\./(\\.\\./)*(src/)?(${barred.join('|')})/`,
      // A model's card describes a searched model too.
      allowTypeImports: folder === 'model',
      message: 'Imports point down the layers.',
    },
    !TEMPORAL_LAYERS.includes(folder) && {
      regex: '^@temporalio/|/workflows/',
      message: 'Only activities and the layers above them know of Temporal.',
    },
    folder === 'activities' && { regex: '/workflows/', message: 'Workflows call activities, and not the reverse.' },
    { regex: '^@tensorflow/', allowTypeImports: true, message: 'Use model/network/tensorflow.ts.' },
  ];
  const isTraining = TRAINING_LAYERS.includes(folder);
  const withoutTensorflow = {
    regex: `(${[...TRAINING_LAYERS, ...(isTraining ? ['\\.'] : [])].join('|')})/(${TENSORFLOW_FOLDERS.join('|')})/`,
    allowTypeImports: true,
    message: 'That folder loads TensorFlow. Use import(), once the runtime is installed.',
  };
  return [
    restrict([folder === 'activities' ? 'activities/**' : `src/${folder}/**`], [...layering, withoutTensorflow]),
    isTraining ? restrict([`src/${folder}/{${TENSORFLOW_FOLDERS}}/**`], layering) : [],
  ];
}

export default defineConfig(
  globalIgnores(['dist', '.wikigain']),
  js.configs.recommended,
  typescript.configs.recommended,
  { files: ['bin/*'] },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['{src,activities,workflows}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { wikigain: { rules: { 'no-cycle': noCycle } } },
    rules: {
      'wikigain/no-cycle': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'VariableDeclaration > VariableDeclarator[id.type=ArrayPattern][init.type=ArrayExpression]',
          message: 'One declaration to a statement.',
        },
      ],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/prefer-promise-reject-errors': ['error', { allowThrowingUnknown: true }],
      // Interfaces declare plain functions with method syntax, and they are destructured freely.
      '@typescript-eslint/unbound-method': 'off',
    },
  },
  LAYERS.flatMap((folders, row) => folders.map((folder) => importRules(folder, row))),
  restrict(
    ['workflows/**'],
    [{ regex: '^(?!\\./|@temporalio/workflow$)', allowTypeImports: true, message: 'Workflows import types alone.' }],
  ),
);
