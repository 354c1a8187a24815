import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

/** From the top down. A folder may import those in later rows, and not its neighbours. */
const LAYERS = [
  ['cli'],
  ['service'],
  ['http'],
  ['activities'],
  ['refresh', 'report'],
  ['augment'],
  ['model'],
  ['evaluate', 'gazetteer'],
  ['wikidata', 'corpus'],
  ['text'],
  ['platform'],
];
const TEMPORAL_LAYERS = ['cli', 'service', 'activities'];
const WITHOUT_TENSORFLOW = [
  'build|card|ensemble|folder|hub|open|outside-model|raw-text|scoring|settings|trials',
  'search/(checks|episode|feature-cache|more-vectors|settings|winners)',
];

function importRules(folder, row) {
  const barred = LAYERS.slice(0, row + 1)
    .flat()
    .filter((other) => other !== folder);
  const patterns = [
    barred.length > 0 && {
      regex: `^\\.\\./(\\.\\./)*(src/)?(${barred.join('|')})/`,
      message: 'Imports point down the layers.',
    },
    !TEMPORAL_LAYERS.includes(folder) && {
      regex: '^@temporalio/|/workflows/',
      message: 'Only activities and the layers above them know of Temporal.',
    },
    { regex: '^@tensorflow/', allowTypeImports: true, message: 'TensorFlow is loaded by model/tensorflow.ts alone.' },
    folder !== 'model' && {
      regex: `/model/(?!(${WITHOUT_TENSORFLOW.join('|')})\\.js$)`,
      allowTypeImports: true,
      message: 'The other files of model/ may load TensorFlow.',
    },
  ];
  return {
    files: [folder === 'activities' ? 'activities/**' : `src/${folder}/**`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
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
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/prefer-promise-reject-errors': ['error', { allowThrowingUnknown: true }],
      // Interfaces declare plain functions with method syntax, and they are destructured freely.
      '@typescript-eslint/unbound-method': 'off',
    },
  },
  LAYERS.flatMap((folders, row) => folders.map((folder) => importRules(folder, row))),
  {
    files: ['workflows/**'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(?!\\./|@temporalio/workflow$)',
              allowTypeImports: true,
              message: 'Workflows import types alone.',
            },
          ],
        },
      ],
    },
  },
);
