export { buildData as 'build-data' } from './build-data.js';
export { buildGazetteer as 'build-gazetteer' } from './build-gazetteer.js';
export { buildLang as 'build-lang' } from './build-lang.js';
export { trainMember as 'train-member' } from './train-ensemble.js';
