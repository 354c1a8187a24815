import { Html } from './html.js';

const BASE = `
:root { color-scheme: light dark; --ink: #1c2330; --faint: #566173; --paper: #fff; --panel: #f2f4f8; --line: #d9dee7; --accent: #1f5bbd; --second: #c2620a; --third: #1a8a6b; --fourth: #8d4fc0; --fifth: #7b8594; --alert: #a83a12; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --faint: #9aa5b6; --paper: #14181f; --panel: #1e242e; --line: #323b49; --accent: #6ea2f5; --second: #f0a254; --third: #4cc4a0; --fourth: #c195ea; --alert: #f5a583; }
}
body { max-width: 58rem; margin: 1.5rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); overflow-wrap: break-word; }
h1 { margin: 1rem 0 .25rem; font-size: 1.7rem; }
h2 { margin-top: 2.5rem; padding-bottom: .25rem; border-bottom: 1px solid var(--line); }
h3 { margin-bottom: .25rem; }
p { margin: .4rem 0; color: var(--faint); }
a { color: var(--accent); }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1rem; margin: .5rem 0; }
summary { margin: .5rem 0; cursor: pointer; color: var(--accent); }
code { font: .85em ui-monospace, monospace; }
.command { display: block; color: var(--ink); user-select: all; }
.command span { display: inline-block; max-width: 100%; overflow-wrap: anywhere; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: .75rem; margin: 1rem 0; }
.tiles div { padding: .75rem 1rem; border-radius: 8px; background: var(--panel); color: var(--faint); }
.tiles b { display: block; font-size: 1.6rem; color: var(--ink); }
.warning, .notice { padding: .4rem .75rem; border-inline-start: 4px solid #d99a1b; background: var(--panel); color: var(--ink); }
.notice { border-color: var(--third); }
.worst { padding: 0 .4rem; border: 1px solid; border-radius: 1em; font-size: .75em; white-space: nowrap; color: var(--alert); }`;

/**
 * On a wide screen, only a word that is wider than a cell may be is broken. On a narrow one, a row's figures go beneath
 * its name, and a row with more text becomes a card.
 */
const TABLES = `
table { margin: .75rem 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .6rem; border-bottom: 1px solid var(--line); }
th { color: var(--faint); font-weight: 600; vertical-align: bottom; }
td { vertical-align: top; }
td > small, td > b > small { display: block; color: var(--faint); }
td .sample { margin: 0; }
.text { text-align: left; }
.figure { text-align: right; }
td.figure { white-space: nowrap; }
.bar { display: inline-block; width: 6rem; height: .6rem; margin-right: .6rem; background: var(--panel); }
.bar span { display: block; height: 100%; background: var(--accent); }
.share { display: inline-block; min-width: 6ch; }
.matrix { overflow-x: auto; }
.matrix .text { position: sticky; left: 0; background: var(--paper); overflow-wrap: normal; }
@media (min-width: 701px) {
  td.text { max-width: 15rem; }
  .cards { width: 100%; }
  .cards td.text:not(:empty) { min-width: 7rem; }
}
@media (max-width: 700px) {
  table { width: 100%; }
  td.text { overflow-wrap: anywhere; }
  th, td { padding-inline: .3rem; }
  .bar { display: block; width: auto; height: .25rem; margin: .15rem 0 0; }
  .share { min-width: 0; }
  .figures tr, .cards tr { display: flex; flex-wrap: wrap; padding: .25rem 0; border-bottom: 1px solid var(--line); }
  .figures, .cards, .figures > *, .cards > * { display: block; }
  .figures :is(th, td), .cards :is(th, td) { box-sizing: border-box; padding-block: 0; border: 0; }
  .figures .text, .cards .text { flex: 0 0 100%; min-width: 0; }
  .figures .figure { flex: 1 1 0; min-width: 0; align-self: end; padding-inline: .15rem; font-size: 13px; }
  .figures th.figure { font-size: 11px; }
  .figures thead { position: sticky; top: 0; background: var(--paper); }
  .cards thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  .cards td:empty { display: none; }
  .cards td:not(:first-child)::before { content: attr(data-heading) ': '; color: var(--faint); }
  .cards .bar { display: none; }
}`;

const CHARTS = `
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1rem; margin: .75rem 0; }
figure { margin: 0; min-width: 0; }
figcaption { color: var(--faint); font-weight: 600; }
svg text { font-size: 11px; fill: var(--faint); }
svg line { stroke: var(--line); }
polyline { fill: none; stroke: var(--series, var(--accent)); stroke-width: 1.75; stroke-linejoin: round; stroke-linecap: round; filter: hue-rotate(var(--turn)); }
polyline.point { stroke-width: 6; }
circle { fill: var(--series); stroke: var(--series); stroke-width: 1.5; }
circle.hollow { fill: var(--paper); }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: .85rem; color: var(--faint); }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .35rem; background: var(--series); }
.series0 { --series: var(--accent); } .series1 { --series: var(--second); } .series2 { --series: var(--third); }
.series3 { --series: var(--fourth); } .series4 { --series: var(--fifth); }
.stack { display: flex; height: 1.1rem; margin: .5rem 0; gap: 2px; }
.stack span { background: var(--series); }`;

/**
 * A mark is isolated, so that its label cannot reorder the text. But the text around it must still see its letters:
 * they decide how "2-1" reads after an Arabic word. So its wrapper puts an invisible letter of its direction on each side.
 */
const MARKS = `
.sample { color: var(--ink); line-height: 2; white-space: pre-wrap; overflow-wrap: anywhere; }
mark { padding: .1rem .3rem; border-radius: 4px; color: inherit; background: hsl(var(--hue) 70% 55% / .28); unicode-bidi: isolate; box-decoration-break: clone; }
mark small { margin-inline: .3rem; font-size: .7em; font-weight: 700; line-height: 1; user-select: none; }
.entity:has([dir=auto]:dir(ltr)) { --side: '\\200e'; }
.entity:has([dir=auto]:dir(rtl)) { --side: '\\61c'; }
.entity:is(:lang(he), :lang(yi)):has([dir=auto]:dir(rtl)) { --side: '\\200f'; }
.entity::before, .entity::after { content: var(--side); }
.mistake { display: grid; grid-template-columns: 5rem minmax(0, 1fr); align-items: baseline; padding: .5rem 0; border-bottom: 1px solid var(--line); }
.mistake > b { font-size: .8rem; color: var(--faint); }
.mistake > small { grid-column: 2; color: var(--faint); }
.mistake .sample { margin: 0; }
@media (max-width: 700px) { .mistake { display: block; } }`;

const FORMS = `
form { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem; margin: 1rem 0; }
label { display: grid; min-width: 0; color: var(--faint); }
label.wide { flex: 1 0 100%; }
input, select, textarea, button { box-sizing: border-box; max-width: 100%; padding: .4rem .6rem; font: inherit; }
input[type=file] { padding-inline: 0; }
textarea { resize: vertical; }
td button { padding: 0; border: 0; background: none; color: var(--accent); text-align: start; text-decoration: underline; cursor: pointer; }
[data-name] { cursor: pointer; }
span[data-name]:hover { text-decoration: underline dotted; }
aside { position: fixed; inset: auto 0 0; max-height: 50vh; overflow-y: auto; padding: 0 max(1rem, 50vw - 29rem) 1rem; border-top: 2px solid var(--accent); background: var(--paper); box-shadow: 0 -4px 16px #0003; }
aside h2 { margin-top: .75rem; }
aside > button { float: right; margin-top: .6rem; }
body:has(aside:not([hidden])) { padding-bottom: 50vh; }`;

export const STYLE = new Html(BASE + TABLES + CHARTS + MARKS + FORMS);
