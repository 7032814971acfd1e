/** From the panel: it has been loaded, or the user wants a new answer, or chose a link. */
export type PanelMessage = "loaded" | "run" | Link;

/** A place in the source. Lines start at 1. */
export interface Link {
  path: string;
  line: number;
}

/** To the panel: whether what it shows is out of date. */
export interface Staleness {
  stale: boolean;
}
