import { Html } from './html.js';

export const STYLE = new Html(`
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5d6879; --paper: #fff; --panel: #f2f4f8; --line: #d9dee7; --accent: #2563c9; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --faint: #9aa5b6; --paper: #14181f; --panel: #1e242e; --line: #323b49; --accent: #6ea2f5; }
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
`);
