export { buildLang as 'build-lang' } from './build-lang.js';
