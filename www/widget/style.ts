/** For a constructed stylesheet, which a strict CSP allows where it forbids a <style>. */
export const STYLE: string = `
:host { display: block; max-width: 26rem; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; margin: 0; }

section {
  --paper: #fffdf8; --ink: #1c2623; --green: #14594f; --on-green: #fffdf8; --line: #d8d2c2;
  --accent: var(--lendwatt-accent, var(--green));
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 0.75em;
  padding: 16px 20px;
  border: 1px solid var(--lendwatt-border, var(--line));
  border-radius: var(--lendwatt-radius, 14px);
  background: var(--lendwatt-background, var(--paper));
  color: var(--lendwatt-text, var(--ink));
  font-family: var(--lendwatt-font, system-ui, sans-serif);
  font-size: var(--lendwatt-font-size, 15px);
  line-height: 1.4;
  text-align: start;
  overflow-wrap: anywhere;
}
@media (prefers-color-scheme: dark) {
  section { --paper: #151f1d; --ink: #ece8dc; --green: #7ccfb9; --on-green: #0b211c; --line: #3a4a46; }
}

#title { font-size: 1.2em; font-weight: 600; }
#about, #destination, #status, #notices, #error, .pace, .check { font-size: 0.9em; }
#notices { padding: 0; list-style: none; }
#notices, dt { opacity: 0.8; }
#notices:empty, #error:empty { display: none; }
#error { padding: 0.5em 0.75em; border-radius: 8px; background: #fbeae6; color: #8f2616; }
bdi { font-weight: 600; }

/* It uses no variable and inherits nothing but its visibility, so that no theme can fade or shrink it. */
#notice {
  all: initial;
  display: block;
  position: relative;
  visibility: inherit;
  padding: 10px 12px;
  border: 1px solid #c8932a;
  border-radius: 8px;
  background: #fdf0d2;
  color: #33250a;
  font: 14px / 1.4 system-ui, sans-serif;
  direction: ltr;
  overflow: hidden;
  overflow-wrap: anywhere;
}
#notice strong { display: block; }

.actions { display: grid; grid-template-columns: 2fr 1fr; gap: 0.5em; }
button {
  min-height: 2.75em;
  padding-inline: 1em;
  border: 1px solid;
  border-radius: calc(var(--lendwatt-radius, 14px) * 0.6);
  background: none;
  color: inherit;
  font: inherit;
  font-weight: 600;
  cursor: pointer;
}
button:disabled { opacity: 0.4; cursor: not-allowed; }
#start:enabled {
  border-color: var(--accent);
  background: var(--accent);
  color: var(--lendwatt-on-accent, var(--on-green));
}
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }

.pace, .check { display: flex; align-items: center; gap: 0.75em; font-variant-numeric: tabular-nums; }
input { accent-color: var(--accent); }
#intensity { flex: 1; min-width: 0; height: 24px; }
#percent { min-width: 4.5ch; text-align: end; }

dl {
  display: grid;
  grid-auto-flow: column;
  grid-template: auto auto / repeat(3, minmax(0, 1fr));
  gap: 0 0.5em;
  padding-top: 0.75em;
  border-top: 1px solid var(--lendwatt-border, var(--line));
}
dt { font-size: 0.8em; }
dd { font-size: 1.3em; font-variant-numeric: tabular-nums; }

.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`;
