import createDebug from "debug";

const debug = createDebug("track-length");

export function trackLength(samples: number, sampleRate: number): string {
  const seconds = Math.round(samples / sampleRate);
  debug("%d samples last %d seconds", samples, seconds);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
