import { destination, levels, type Logger, pino, stdTimeFunctions } from 'pino';
import { InputError, quote } from '../platform/errors.js';
import { hostName } from '../platform/home.js';

const STANDARD_ERROR = 2;
const LEVELS = [...Object.keys(levels.values), 'silent'];

/** Writes a line of JSON for each event to standard error. */
export function createLog(usualLevel = 'info'): Logger {
  const level = process.env.WIKIGAIN_LOG || usualLevel;
  if (!LEVELS.includes(level))
    throw new InputError({ cause: `WIKIGAIN_LOG is ${quote(level)}`, fix: `use one of ${LEVELS.join(', ')}` });
  return pino(
    {
      level,
      base: { host: hostName(), pid: process.pid },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ dest: STANDARD_ERROR, sync: true }),
  );
}
