import { type Content, Html, html } from './html.js';

const STYLE = new Html(`
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5d6879; --paper: #fff; --panel: #f2f4f8; --line: #d9dee7; --accent: #2563c9; --second: #c2620a; --third: #1a8a6b; --fourth: #8d4fc0; --fifth: #7b8594; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --faint: #9aa5b6; --paper: #14181f; --panel: #1e242e; --line: #323b49; --accent: #6ea2f5; --second: #f0a254; --third: #4cc4a0; --fourth: #c195ea; }
}
body { max-width: 58rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
h2 { margin-top: 2.5rem; padding-bottom: .25rem; border-bottom: 1px solid var(--line); }
h3 { margin-bottom: .25rem; overflow-wrap: anywhere; }
p { margin: .4rem 0; color: var(--faint); overflow-wrap: anywhere; }
a { color: var(--accent); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .75rem; margin: 1rem 0; }
.tiles div { padding: .75rem 1rem; border-radius: 8px; background: var(--panel); color: var(--faint); }
.tiles b { display: block; font-size: 1.7rem; color: var(--ink); }
.warning { padding: .4rem .75rem; border-left: 4px solid #d99a1b; background: var(--panel); color: var(--ink); }
.scroll { overflow-x: auto; margin: .75rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .75rem; border-bottom: 1px solid var(--line); }
th { color: var(--faint); font-weight: 600; }
.text { text-align: left; }
.figure { text-align: right; white-space: nowrap; }
.bar { display: inline-block; width: 7rem; height: .6rem; margin-right: .6rem; background: var(--panel); }
.bar span { display: block; height: 100%; background: var(--accent); }
.share { display: inline-block; min-width: 6ch; }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(16rem, 1fr)); gap: 1rem; margin: .75rem 0; }
figure { margin: 0; }
figcaption { color: var(--faint); font-weight: 600; }
svg text { font-size: 11px; fill: var(--faint); }
svg line { stroke: var(--line); }
polyline { fill: none; stroke: var(--accent); stroke-width: 1.75; stroke-linejoin: round; stroke-linecap: round; filter: hue-rotate(var(--turn)); }
.sample { color: var(--ink); line-height: 1.9; }
mark { padding: .1rem .3rem; border-radius: 4px; color: inherit; background: hsl(var(--hue) 70% 55% / .28); }
mark small { margin-inline-start: .35rem; font-size: .7em; font-weight: 700; }
form { display: flex; gap: .5rem; margin: 1rem 0; }
form * { padding: .4rem .6rem; font: inherit; }
input { flex: 1; min-width: 0; }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1rem; }
summary { margin: .5rem 0; cursor: pointer; color: var(--accent); }
td { vertical-align: top; }
td small { display: block; color: var(--faint); }
code { font: .85em ui-monospace, monospace; overflow-wrap: anywhere; }
td:first-child > code { white-space: nowrap; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem; margin: .75rem 0; }
.charts th, .charts td { padding-inline: .35rem; }
.episodes th.figure { white-space: normal; vertical-align: bottom; }
.episodes th, .episodes td { padding-inline: .5rem; }
.episodes td { white-space: nowrap; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: .85rem; color: var(--faint); }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .35rem; background: var(--series); }
.series0 { --series: var(--accent); } .series1 { --series: var(--second); } .series2 { --series: var(--third); }
.series3 { --series: var(--fourth); } .series4 { --series: var(--fifth); }
svg rect, svg circle { fill: var(--series); }
svg circle { stroke: var(--series); stroke-width: 1.5; }
svg .hollow { fill: var(--paper); }
svg g polyline { stroke: var(--series); }
.stack { display: flex; height: 1.1rem; margin: .5rem 0; gap: 2px; }
.stack span { background: var(--series); }
`);

/** A whole page that needs no other file. */
export function page(title: string, body: Content): Html {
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
        <h1>${title}</h1>
        ${body}
      </body>
    </html>`;
}
