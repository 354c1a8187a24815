/** Markup that is already escaped. Any other value that is put into `html` is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === 'object') return content.map(render).join('');
  return content === false || content === undefined
    ? ''
    : String(content).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part + render(values[index])).join(''));
}

type Rows = readonly (readonly Content[])[];

function tableOf(head: readonly string[], rows: Rows, textColumns: number, layout: string): Html {
  const kind = (column: number): string => (column < textColumns ? 'text' : 'figure');
  const headCells = head.map((cell, column) => html`<th class="${kind(column)}" scope="col">${cell}</th>`);
  const cellOf = (cell: Content, column: number): Html =>
    html`<td class="${kind(column)}"${layout === 'cards' && html` data-heading="${head[column]}"`}>${cell}</td>`;
  const body = rows.map((row) => html`<tr>${row.map(cellOf)}</tr>`);
  return html`<table class="${layout}"><thead><tr>${headCells}</tr></thead><tbody>${body}</tbody></table>`;
}

/** The first `textColumns` columns hold words, and the rest figures, of which a narrow screen has room for six. */
export function table(head: readonly string[], rows: Rows, textColumns = 1): Html {
  const layout = textColumns > 1 && head.length > 2 ? 'cards' : head.length > 3 ? 'figures' : '';
  return tableOf(head, rows, textColumns, layout);
}

/** A table with any number of figures to a row, which scrolls sideways. */
export function matrix(title: string, head: readonly string[], rows: Rows): Html {
  return html`<div class="matrix" role="group" aria-label="${title}" tabindex="0">${tableOf(head, rows, 1, '')}</div>`;
}

/** Marks the label with the lowest value, if there are several and they differ. */
export function worstMarker(values: Record<string, number | null>): (label: string) => Content {
  const known = Object.values(values).filter((value) => value !== null);
  const least = known.reduce((a, b) => Math.min(a, b), Infinity);
  const isMarked = (label: string): boolean => values[label] === least && known.some((value) => value > least);
  return (label) => html`${label}${isMarked(label) && html` <span class="worst">worst</span>`}`;
}

/** A figure with a bar whose length is `share`. */
export function bar(share: number, figure: string): Html {
  return html`<span class="bar"><span style="width: ${(100 * share).toFixed(1)}%"></span></span><span class="share">${figure}</span>`;
}

export const itemLink = (id: string, name: string = id): Html =>
  html`<a href="https://www.wikidata.org/wiki/${id}">${name}</a>`;

/** How a link to a file beside the page begins. The server puts the report's folder after it. */
export const FILE_LINK = '<a download href="';

export const fileLink = (name: string): Html => html`${new Html(FILE_LINK)}${name}">${name}</a>`;

/** With its folder, since corpora in different folders often share a name. */
export const fileName = (path: string): Html => html`<bdi>${path.split('/').slice(-2).join('/')}</bdi>`;

export const tile = (figure: string, caption: string): Html => html`<div><b>${figure}</b>${caption}</div>`;

export const warningsOf = (warnings: readonly string[]): Html[] =>
  warnings.map((warning) => html`<p class="warning">${warning}</p>`);
