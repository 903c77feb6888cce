// Modular arithmetic on public values. None of it takes constant time.

export function bitLength(value: bigint): number {
  const digits = value.toString(16);
  return 4 * (digits.length - 1) + 32 - Math.clz32(parseInt(digits[0], 16));
}

export type Power = readonly [base: bigint, exponent: bigint];

/** The product of the powers, with sliding windows and one shared chain of squarings. */
export function multiplyPowers(powers: readonly Power[], modulus: bigint): bigint {
  // factors[i] has the values that are still to be raised to 2^i.
  const factors: (bigint[] | undefined)[] = [];
  for (const [base, exponent] of powers) {
    const bits = exponent.toString(2);
    const width = bits.length > 64 ? 4 : bits.length > 17 ? 3 : 1;
    const odd = [base];
    if (width > 1) {
      const square = (base * base) % modulus;
      while (odd.length < 2 ** (width - 1)) odd.push((odd[odd.length - 1] * square) % modulus);
    }
    for (let start = bits.indexOf("1"); start >= 0;) {
      const end = bits.lastIndexOf("1", start + width - 1) + 1;
      (factors[bits.length - end] ??= []).push(odd[parseInt(bits.slice(start, end), 2) >> 1]);
      start = bits.indexOf("1", end);
    }
  }
  let result = 1n;
  for (let i = factors.length - 1; i >= 0; i--) {
    result = (result * result) % modulus;
    for (const factor of factors[i] ?? []) result = (result * factor) % modulus;
  }
  return result;
}

/**
 * The inverse of a value below the modulus, or undefined if they share a factor. This is Lehmer's
 * form of Euclid's algorithm (Knuth's Algorithm 4.5.2L). With the plain form, inverting an hw-ro
 * key would cost more than verifying its signature.
 */
export function invert(value: bigint, modulus: bigint): bigint | undefined {
  // Throughout, a ≡ x·value and b ≡ y·value.
  let [a, b, x, y] = [modulus, value, 0n, 1n];
  while (b > 0n) {
    // The top 48 bits, on which doubles are exact, settle the next several quotients.
    const shift = BigInt(Math.max(0, bitLength(a) - 48));
    let [u, v, A, B, C, D] = [Number(a >> shift), Number(b >> shift), 1, 0, 0, 1];
    while (v + C !== 0 && v + D !== 0) {
      const q = Math.floor((u + A) / (v + C));
      if (q !== Math.floor((u + B) / (v + D))) break;
      [u, v, A, B, C, D] = [v, u - q * v, C, D, A - q * C, B - q * D];
    }
    const [p, q, r, s] = B === 0 ? [0n, 1n, 1n, -(a / b)] : [A, B, C, D].map(BigInt);
    [a, b, x, y] = [p * a + q * b, r * a + s * b, p * x + q * y, r * x + s * y];
  }
  return a === 1n ? (x + modulus) % modulus : undefined;
}
