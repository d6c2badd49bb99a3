// The page writes this module itself, from the list of parts in `mod.rs`.

export interface Tab {
  /** Its name in the address. */
  name: string;
  /** False if it has nothing to show. */
  label: () => string | false;
  view: () => HTMLElement;
}

export const tabs: Tab[];
