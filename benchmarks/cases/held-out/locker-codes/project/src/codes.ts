import { z } from "zod";

const Code = z.string().regex(/^\d{6}$/);

export function opens(entered: string, issued: string): boolean {
  return Code.safeParse(entered).success && entered === issued;
}
