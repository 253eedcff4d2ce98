export const TIERS = ['weak', 'mid', 'strong', 'frontier'] as const;
export type Tier = (typeof TIERS)[number];

/** The models and families to which the Autoreason paper gives a tier. Any other is unknown, even with a similar name. */
const KNOWN: Record<Tier, RegExp[]> = {
  // A size of 8B or less, but not the "8x7b" or "a3b" of a mixture of experts.
  weak: [/^local(:|$)/, /[-:_]([0-8](\.\d+)?b|\d{3}m)\b/],
  mid: [/3[.-]5-haiku|haiku-3[.-]5/, /gemini-2[.-]0-flash(?!-lite)/],
  strong: [/sonnet-4([.-]0)?(?![.-]?\d{1,2}\b)\b/],
  frontier: [/sonnet-4[.-]6\b/, /\bopus-4\b/],
};

/** `overrides` maps a model's name, with or without its provider, to a tier. It overrides the built-in list. */
export function tierOf(model: string, overrides: Record<string, Tier> = {}): Tier | undefined {
  const name = model.trim().toLowerCase();
  const own = new Map(Object.entries(overrides).map(([key, tier]) => [key.toLowerCase(), tier]));
  return (
    own.get(name) ??
    own.get(name.replace(/^.*\//, '')) ??
    TIERS.find((tier) => KNOWN[tier].some((pattern) => pattern.test(name)))
  );
}
