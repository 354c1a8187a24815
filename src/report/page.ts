import { type Content, type Html, html } from './html.js';
import { STYLE } from './style.js';

/** `time` is in ISO 8601. */
export const dateOf = (time: string): Html =>
  html`<time datetime="${time}">${time.slice(0, 16).replace('T', ' ')} UTC</time>`;

/** A whole page that needs no other file. */
export function page(title: string, body: Content, time?: string): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        <style>${STYLE}</style>
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          ${time && html`<p>Made on ${dateOf(time)}.</p>`} ${body}
        </main>
      </body>
    </html>`;
}
