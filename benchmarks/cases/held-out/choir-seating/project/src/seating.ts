import { chunk, sortBy } from "lodash";

export interface Singer {
  id: number;
  part: "soprano" | "alto" | "tenor" | "bass";
  height: number;
}

/** Rows from front to back, with the shortest singers in front. */
export function rows(singers: Singer[], perRow: number): Singer[][] {
  return chunk(sortBy(singers, "height"), perRow).map((row) => sortBy(row, "part"));
}
