export { buildData as 'build-data' } from './build-data.js';
export { buildGazetteer as 'build-gazetteer' } from './build-gazetteer.js';
export { buildLang as 'build-lang' } from './build-lang.js';
export { coverageReport as 'coverage-report' } from './coverage-report.js';
export { embeddingSearch as 'embedding-search' } from './embedding-search.js';
export { followChanges as 'follow-changes' } from './follow-changes.js';
export { refreshGazetteer as 'refresh-gazetteer' } from './refresh-gazetteer.js';
export { trainMember as 'train-member' } from './train-ensemble.js';
