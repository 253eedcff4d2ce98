export const PROOF = `Suppose that √2 = p/q, where p and q have no common factor.
Then p^2 = 2q^2, so p is even: p = 2k.

That gives 4k^2 = 2q^2, so q^2 = 2k^2, and q is even too.
This contradicts the choice of p and q. Therefore √2 is irrational.`;
