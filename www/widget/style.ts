/**
 * Black or white, whichever can be read on or behind one of the site's colours. It is invalid unless that
 * colour is set. What shows through a translucent one is taken to be as light as the scheme's paper.
 */
function against(variable: string): string {
  const over = (paper: number): string =>
    `lch(from var(${variable}) clamp(0, (49.44 - l * alpha - ${paper} * (1 - alpha)) * 1000, 100) 0 0 / 1)`;
  return `light-dark(${over(99)}, ${over(10)})`;
}

/**
 * As `against`, for text on the site's background. Where that is more clear than not, the page shows through, and so
 * the page's own text colour suits. CSS has no "if": a colour of no opacity leaves a mix to the trace of the other.
 */
function textOn(variable: string): string {
  const own = `lch(from var(${variable}) clamp(0, (49.44 - l) * 1000, 100) 0 0 / clamp(0, (alpha - 0.5) * 1000, 1))`;
  return `rgb(from color-mix(in srgb, ${own}, currentcolor 0.1%) r g b / 1)`;
}

/** For a constructed stylesheet, which a strict CSP allows where it forbids a <style>. */
export const STYLE: string = `
:host { display: block; min-width: 160px; max-width: 416px; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; margin: 0; }

section {
  all: initial;
  visibility: inherit;
  color-scheme: inherit;
  --paper: var(--lendwatt-background, var(--behind-text, light-dark(#fffdf8, #151f1d)));
  --ink: var(--lendwatt-text, var(--on-background, light-dark(#1c2623, #ece8dc)));
  --accent: var(--lendwatt-accent, var(--behind-on-accent, light-dark(#14594f, #7ccfb9)));
  --on-accent: var(--lendwatt-on-accent, var(--against-accent, light-dark(#fffdf8, #0b211c)));
  --line: var(--lendwatt-border, color-mix(in srgb, currentcolor 22%, transparent));
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 0.75em;
  padding: 16px clamp(10px, 5%, 20px);
  border: 1px solid var(--line);
  border-radius: var(--lendwatt-radius, 14px);
  background: var(--paper);
  color: var(--ink);
  font-family: var(--lendwatt-font, system-ui, sans-serif);
  font-size: var(--lendwatt-font-size, 15px);
  line-height: 1.4;
  overflow-wrap: anywhere;
}
@supports (color: lch(from red l 0 0)) {
  section {
    --behind-text: ${against("--lendwatt-text")};
    --on-background: ${against("--lendwatt-background")};
    --behind-on-accent: ${against("--lendwatt-on-accent")};
    --against-accent: ${against("--lendwatt-accent")};
  }
}
@supports (color: lch(from currentcolor l 0 0)) {
  section { --on-background: ${textOn("--lendwatt-background")}; }
}

#title { font-size: 1.2em; font-weight: 600; }
#about, #destination, #status, #warning, #error, .pace, .check { font-size: 0.9em; }
#news:empty, #warning:empty, small:empty, .unknown > :not(#title, #error) { display: none; }
small { display: block; margin-top: 0.25em; font-size: 0.9em; }
#news { padding: 0.75em; border-radius: 8px; background: #f5c461; color: #33250a; font-size: 1.1em; font-weight: 700; }
#error, #warning { padding: 0.5em 0.75em; border-radius: 8px; background: #fbeae6; color: #8f2616; }
#destination bdi, #notice bdi { font-weight: 600; }
#probe { background: Canvas; }
section:lang(ko), #notice:lang(ko) { word-break: keep-all; }
section:lang(ja), #notice:lang(ja) { line-break: strict; }

/* The page's direction is for the site's own texts, and for the rows that hold one. */
:is(section, dl) > :not(.own, :has(.own)), .built-in { direction: ltr; }
.own, .built-in { unicode-bidi: isolate; }

/* It uses no variable and inherits nothing but its visibility, so that no theme can fade or shrink it. */
#notice {
  all: initial;
  display: block;
  position: relative;
  visibility: inherit;
  padding: 10px clamp(6px, 4%, 12px);
  border: 1px solid #c8932a;
  border-radius: 8px;
  background: #fdf0d2;
  color: #33250a;
  font: 14px / 1.4 system-ui, sans-serif;
  direction: ltr;
  overflow: hidden;
  overflow-wrap: anywhere;
  hyphens: auto;
  hyphenate-limit-chars: 12;
}
#notice strong { display: block; }

/* A button takes a line of its own sooner than break a word. */
.actions { display: flex; flex-wrap: wrap; gap: 0.5em; }
#start { flex: 3 1 auto; }
#stop { flex: 1 1 auto; }
button {
  min-height: 2.75em;
  padding: 0.25em 0.6em;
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
  border-color: color-mix(in srgb, var(--accent) 70%, var(--ink));
  background: var(--accent);
  color: var(--on-accent);
}
:focus-visible { outline: 2px solid var(--ink); outline-offset: 2px; }

.pace, .check { display: flex; align-items: center; gap: 0 0.75em; font-variant-numeric: tabular-nums; }
.pace { flex-wrap: wrap; }
input { flex: none; accent-color: var(--accent); }
.slider { display: flex; flex: 1 1 8em; align-items: center; gap: 0.5em; min-width: 0; }
#intensity { flex: 1; width: 0; height: 24px; }
#percent { min-width: 4.5ch; text-align: end; }

dl { display: flex; flex-wrap: wrap; gap: 0.5em; padding-top: 0.75em; border-top: 1px solid var(--line); }
dl > div { display: grid; flex: 1 1 auto; align-content: space-between; }
dt { font-size: 0.8em; }
dd { font-size: 1.3em; font-variant-numeric: tabular-nums; }

.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`;
