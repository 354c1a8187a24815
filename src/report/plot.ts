import { range } from '../platform/collections.js';
import { count } from '../text/figures.js';
import { type Html, html } from './html.js';

const WIDTH = 280;
const HEIGHT = 180;
const LEFT = 44;
const RIGHT = 16;
const TOP = 10;
const BOTTOM = 22;

export type Point = [step: number, value: number];

/** About four round numbers, the last of them `top` or more. */
export function ticksTo(top: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(top / 4));
  const gap = [1, 2, 5, 10].map((factor) => factor * unit).find((step) => step * 4 >= top) ?? 10 * unit;
  return range(Math.ceil(top / gap) + 1).map((index) => Number((index * gap).toPrecision(6)));
}

/** Lines over training steps, or another unit, on axes that start at zero and reach at least `top`. */
export function plot(
  title: string,
  lines: readonly (readonly Point[])[],
  { unit = 'step', top = 1e-3 } = {},
): Html | false {
  const points = lines.flat();
  if (points.length === 0) return false;
  const steps = Math.max(...points.map(([step]) => step));
  const ticks = ticksTo(Math.max(top, ...points.map(([, value]) => value)));
  const x = (step: number): string => (LEFT + ((WIDTH - LEFT - RIGHT) * step) / steps).toFixed(1);
  const y = (value: number): string => (HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * value) / ticks.at(-1)!).toFixed(1);
  return html`<figure><figcaption>${title}</figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}, by ${unit}">
      ${ticks.map((tick) => html`<line x1="${x(0)}" x2="${x(steps)}" y1="${y(tick)}" y2="${y(tick)}" /><text x="${LEFT - 6}" y="${y(tick)}" dy="4" text-anchor="end">${tick}</text>`)}
      <text x="${x(0)}" y="${HEIGHT - 6}">0</text><text x="${x(steps)}" y="${HEIGHT - 6}" text-anchor="end">${count(steps)} ${unit}${steps > 1 && 's'}</text>
      ${lines.map((line, index) => html`<polyline class="${line.length === 1 && 'point'}" style="--turn: ${Math.round((360 * index) / lines.length)}deg" points="${[line[0]!, ...line].map(([step, value]) => `${x(step)},${y(value)}`).join(' ')}" />`)}
    </svg></figure>`;
}
