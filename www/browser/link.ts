/** The parameters in the page's address. */
export class Link {
  /** A sentence for each parameter that could not be used. */
  readonly complaints: string[] = [];
  readonly #query: URLSearchParams;

  constructor(search: string) {
    this.#query = new URLSearchParams(search);
  }

  text(name: string): string | null {
    return this.#query.get(name)?.trim() ?? null;
  }

  /** For a setting that the visitor has changed, so that a reload does not undo that. */
  forget(name: string): void {
    const address = new URL(location.href);
    if (!address.searchParams.has(name)) return;
    address.searchParams.delete(name);
    history.replaceState(history.state, "", address);
  }

  choice(name: string, allowed: readonly string[]): string | null {
    const value = this.text(name)?.toLowerCase();
    if (value === undefined) return null;
    if (allowed.includes(value)) return value;
    const choices = allowed.filter(Boolean).join(", ");
    if (value !== "") this.complaints.push(`The link’s ${name} “${value}” was ignored. Choices: ${choices}.`);
    return null;
  }
}
