/** Keeps the text readable on a background that CSS cannot work a colour out from: a gradient, or a clear one. */

import { listen } from "../shared/dom";

const COLOR = /(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g;
/** Between two brightnesses. */
const LEAST_CONTRAST = 0.4;

interface Paint {
  /** From 0 for black to 1 for white. */
  brightness: number;
  opacity: number;
}

/** The browser converts a colour of any notation, on an element that is never seen. */
function paintOf(color: string, probe: HTMLElement): Paint {
  probe.style.color = `color-mix(in srgb, ${color}, ${color})`;
  const numbers = getComputedStyle(probe).color.match(/-?[\d.]+(e-?\d+)?/g) ?? [];
  const [red = 0, green = 0, blue = 0, opacity = 1] = numbers.map(Number);
  return { brightness: 0.3 * red + 0.59 * green + 0.11 * blue, opacity };
}

function parentOf(element: Element): Element | undefined {
  return element.parentElement ?? (element.getRootNode() as Partial<ShadowRoot>).host;
}

/** Of all that is painted at an element, on average. NaN if a picture shows. */
function brightnessAt(element: Element | undefined, probe: HTMLElement): number {
  if (element?.nodeType !== Node.ELEMENT_NODE) return paintOf("Canvas", probe).brightness;
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  if (backgroundImage.includes("url(")) return Number.NaN;
  const paintOver = (below: () => number, color: string): number => {
    const { brightness, opacity } = paintOf(color, probe);
    return opacity === 1 ? brightness : brightness * opacity + below() * (1 - opacity);
  };
  const ground = (): number => paintOver(() => brightnessAt(parentOf(element), probe), backgroundColor);
  const stops = Array.from(backgroundImage.match(COLOR) ?? [], (color) => paintOver(ground, color));
  return stops.length === 0 ? ground() : stops.reduce((sum, stop) => sum + stop) / stops.length;
}

/** The page's own text colour stands wherever it can be read. */
export function correctTextColor(section: HTMLElement): void {
  section.style.removeProperty("--on-background");
  if (getComputedStyle(section).getPropertyValue("--lendwatt-background") === "") return;
  const probe = section.appendChild(document.createElement("span"));
  const behind = brightnessAt(section, probe);
  const text = paintOf(getComputedStyle(section).color, probe).brightness;
  probe.remove();
  if (Math.abs(text - behind) < LEAST_CONTRAST) {
    section.style.setProperty("--on-background", behind < 0.5 ? "white" : "black");
  }
}

/** Calls `onChange` where sites switch their themes, until `signal` aborts. */
export function watchTheme(element: Element, onChange: () => void, signal: AbortSignal): void {
  const { documentElement, body } = element.ownerDocument;
  const observer = new MutationObserver(onChange);
  for (const place of [documentElement, body, element]) {
    if (place) observer.observe(place, { attributes: true });
  }
  signal.addEventListener("abort", () => observer.disconnect());
  listen(matchMedia("(prefers-color-scheme: dark)"), "change", onChange, signal);
}
