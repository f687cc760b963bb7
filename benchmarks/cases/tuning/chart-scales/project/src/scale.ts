export class Scale {
  constructor(
    protected readonly low: number,
    protected readonly high: number,
  ) {}

  position(value: number): number {
    return (value - this.low) / (this.high - this.low);
  }
}
