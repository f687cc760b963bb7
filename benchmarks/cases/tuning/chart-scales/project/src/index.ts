import { Scale } from "./scale";

export class ClampedScale extends Scale {
  override position(value: number): number {
    return Math.min(1, Math.max(0, super.position(value)));
  }
}

export { Scale };
