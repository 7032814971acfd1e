/** From the panel: the user chose a place in the source. Lines start at 1. */
export interface Link {
  path: string;
  line: number;
}

/** To the panel: whether the specification has been edited since the run was found. */
export interface Staleness {
  stale: boolean;
}
