/** Suits the widget's colours to what is painted behind it, which CSS alone cannot see. */

const COLOR = /(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g;
/** Between two brightnesses. */
const LEAST_CONTRAST = 0.4;
/** Text that is brighter than this was chosen for a dark ground. */
const LIGHT_TEXT = 0.7;

interface Paint {
  /** From 0 for black to 1 for white. */
  brightness: number;
  opacity: number;
}

/** The element and all that it is drawn in, the innermost first. */
export function layersOf(element: Element): Element[] {
  const { host } = element.getRootNode() as Partial<ShadowRoot>;
  const parent = element.assignedSlot ?? element.parentElement ?? host;
  return parent?.nodeType === Node.ELEMENT_NODE ? [element, ...layersOf(parent)] : [element];
}

/** `normal` and `light dark` say nothing of how the page looks. */
function namesOneScheme(element: Element): boolean {
  const { colorScheme } = getComputedStyle(element);
  return colorScheme.includes("light") !== colorScheme.includes("dark");
}

export class Backdrop {
  /** The inputs that the colours were last chosen for. */
  #suited = "";

  /** `probe` is never seen. The browser converts colours on it. */
  constructor(
    private readonly host: HTMLElement,
    private readonly section: HTMLElement,
    private readonly probe: HTMLElement,
  ) {}

  /** It only reads styles unless the page has changed, so it may be called often. */
  suit(): void {
    const inputs = this.#inputs();
    if (inputs === this.#suited) return;
    this.#suited = inputs;
    this.section.style.removeProperty("color-scheme");
    this.section.style.removeProperty("--on-background");
    if (!namesOneScheme(this.host)) {
      this.#takeSchemeOf(this.host);
      // The site's own colours may make a light box on a dark page, and its controls must suit the box.
      this.#takeSchemeOf(this.section);
    }
    this.#correctText();
  }

  #inputs(): string {
    const page = layersOf(this.host).flatMap((layer) => {
      const { backgroundColor, backgroundImage, color, colorScheme } = getComputedStyle(layer);
      return [backgroundColor, backgroundImage, color, colorScheme];
    });
    const own = getComputedStyle(this.host);
    const theme = ["--lendwatt-background", "--lendwatt-text"].map((name) => own.getPropertyValue(name));
    // The probe's background is the canvas's colour, which a <meta> or the visitor's preference may change.
    return [...page, ...theme, getComputedStyle(this.probe).backgroundColor].join();
  }

  #takeSchemeOf(element: Element): void {
    const behind = this.#brightnessOf(layersOf(element));
    const isDark = Number.isNaN(behind) ? this.#hasLightText() : behind < 0.5;
    this.section.style.colorScheme = isDark ? "dark" : "light";
  }

  /** The page's own text colour stands wherever it can be read. */
  #correctText(): void {
    const { section } = this;
    if (getComputedStyle(section).getPropertyValue("--lendwatt-background") === "") return;
    const behind = this.#brightnessOf(layersOf(section));
    const text = this.#paintOf(getComputedStyle(section).color).brightness;
    if (Math.abs(text - behind) < LEAST_CONTRAST) {
      section.style.setProperty("--on-background", behind < 0.5 ? "white" : "black");
    }
  }

  /** Of all that is painted, on average. NaN if a picture shows. */
  #brightnessOf([top, ...lower]: Element[]): number {
    // Light text on a bare canvas stands on something that is not an ancestor, such as a fixed picture.
    if (top === undefined) return this.#hasLightText() ? 0 : this.#canvasBrightness();
    const { backgroundColor, backgroundImage } = getComputedStyle(top);
    if (backgroundImage.includes("url(")) return Number.NaN;
    const paintOver = (below: () => number, color: string): number => {
      const { brightness, opacity } = this.#paintOf(color);
      return opacity === 1 ? brightness : brightness * opacity + below() * (1 - opacity);
    };
    const ground = (): number => paintOver(() => this.#brightnessOf(lower), backgroundColor);
    const stops = Array.from(backgroundImage.match(COLOR) ?? [], (color) => paintOver(ground, color));
    return stops.length === 0 ? ground() : stops.reduce((sum, stop) => sum + stop) / stops.length;
  }

  #canvasBrightness(): number {
    this.probe.style.colorScheme = getComputedStyle(this.host.ownerDocument.documentElement).colorScheme;
    return this.#paintOf("Canvas").brightness;
  }

  #hasLightText(): boolean {
    const [, parent = this.host] = layersOf(this.host);
    return this.#paintOf(getComputedStyle(parent).color).brightness > LIGHT_TEXT;
  }

  #paintOf(color: string): Paint {
    this.probe.style.color = `color-mix(in srgb, ${color}, ${color})`;
    const numbers = getComputedStyle(this.probe).color.match(/-?[\d.]+(e-?\d+)?/g) ?? [];
    const [red = 0, green = 0, blue = 0, opacity = 1] = numbers.map(Number);
    return { brightness: 0.3 * red + 0.59 * green + 0.11 * blue, opacity };
  }
}
