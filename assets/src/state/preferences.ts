// The choice of models and the settings, which hold for every document. docs/documents.md describes how they are stored.
export const PREFERENCES_KEY = "lacuna.preferences";
const VERSION = 1;

type Store = { getItem(key: string): string | null; setItem(key: string, value: string): void };
type Name = "model" | "guide" | "writer" | "usualWriter" | "steps" | "temperature" | "seed" | "style" | "strength";
// As they stand in their fields. What was never changed is left out, and so follows the server's default.
export type Chosen = Partial<Record<Name, string>>;

// Where storage is blocked, damaged or a later release's, the choices last as long as the tab.
export class Preferences {
  chosen: Chosen = this.stored() ?? {};

  constructor(private store: () => Store) {}

  choose(changed: Chosen) {
    this.chosen = { ...this.chosen, ...changed };
    const stored = this.stored();
    try {
      const chosen = { ...stored, ...changed };
      if (stored) this.store().setItem(PREFERENCES_KEY, JSON.stringify({ version: VERSION, chosen }));
    } catch {
      // The warning that saving is off is on show already.
    }
  }

  private stored(): Chosen | undefined {
    try {
      const { version = VERSION, chosen = {} } = JSON.parse(this.store().getItem(PREFERENCES_KEY) ?? "{}");
      return version === VERSION ? chosen : undefined;
    } catch {
      return undefined;
    }
  }
}
