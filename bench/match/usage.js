import process from 'node:process';

export function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export const peakMebibytes = () => process.resourceUsage().maxRSS / 1024;
