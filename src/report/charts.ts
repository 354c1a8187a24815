import { type Content, type Html, html } from './html.js';
import { ticksTo } from './plot.js';

const WIDTH = 280;
const HEIGHT = 180;
const LEFT = 48;
const RIGHT = 8;
const TOP = 10;
const BOTTOM = 24;
/** A little more than a character of the axis's font. */
const CHARACTER_WIDTH = 6.5;

export interface Series {
  name: string;
  /** One for each category. */
  values: readonly (number | undefined)[];
}

export interface Chart {
  title: string;
  categories: readonly string[];
  series: readonly Series[];
  /** Of the axis. */
  tick(value: number): string;
  figure(value: number): string;
}

interface Scales {
  /** The middle of a category. */
  x(index: number): number;
  y(value: number): number;
}

export function legend(names: readonly Content[]): Html {
  return html`<div class="legend">${names.map((name, index) => html`<span class="series${index}"><i></i>${name}</span>`)}</div>`;
}

/** Axes that start at zero, with as many of the categories named as fit. */
function frame(chart: Chart, draw: (series: Series, scales: Scales) => Content): Html {
  const { title, categories, series, tick } = chart;
  const ticks = ticksTo(Math.max(1e-3, ...series.flatMap(({ values }) => values.map((value) => value ?? 0))));
  const room = (WIDTH - LEFT - RIGHT) / categories.length;
  const x = (index: number): number => Number((LEFT + room * (index + 0.5)).toFixed(1));
  const y = (value: number): number =>
    Number((HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * value) / ticks.at(-1)!).toFixed(1));
  const stride = Math.ceil((CHARACTER_WIDTH * Math.max(...categories.map(({ length }) => length + 1))) / room);
  return html`<figure><figcaption>${title}</figcaption>${series.length > 1 && legend(series.map(({ name }) => name))}
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">
      ${ticks.map((value) => html`<line x1="${LEFT}" x2="${WIDTH - RIGHT}" y1="${y(value)}" y2="${y(value)}" /><text x="${LEFT - 6}" y="${y(value)}" dy="4" text-anchor="end">${tick(value)}</text>`)}
      ${categories.map((name, index) => index % stride === 0 && html`<text x="${x(index)}" y="${HEIGHT - 7}" text-anchor="middle">${name}</text>`)}
      ${series.map((oneSeries, index) => html`<g class="series${index}">${draw(oneSeries, { x, y })}</g>`)}
    </svg></figure>`;
}

const tooltip = ({ categories, figure }: Chart, name: string, index: number, value: number): Html =>
  html`<title>${categories[index]}, ${name}: ${figure(value)}</title>`;

/** The categories that `isSkipped` picks are drawn hollow, and the line leaves them out. */
export function lineChart(chart: Chart, isSkipped: (index: number) => boolean): Html {
  return frame(chart, ({ name, values }, { x, y }) => {
    const known = values.flatMap((value, index) => (value === undefined ? [] : [{ value, index }]));
    const line = known.filter(({ index }) => !isSkipped(index)).map(({ value, index }) => `${x(index)},${y(value)}`);
    return html`<polyline points="${line.join(' ')}" />${known.map(
      ({ value, index }) =>
        html`<circle class="${isSkipped(index) && 'hollow'}" cx="${x(index)}" cy="${y(value)}" r="3.5">${tooltip(chart, name, index, value)}</circle>`,
    )}`;
  });
}
