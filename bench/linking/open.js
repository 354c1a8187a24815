// Opens a gazetteer through the library, and links one name. The time counts from the start of the process.
import process from 'node:process';
import { openGazetteer } from 'wikigain';

const [folder, text] = process.argv.slice(2);
const { entities } = await openGazetteer({ folder }).link({ text, entities: [{ start: 0, end: text.length }] });
process.stdout.write(JSON.stringify(entities[0].item));
