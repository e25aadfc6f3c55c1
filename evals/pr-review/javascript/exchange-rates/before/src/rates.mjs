export function createConverter(provider, now = () => new Date()) {
  return async function convert(euroCents, currency) {
    const day = now().toISOString().slice(0, 10);
    const rates = await provider.fetchRates(day);
    if (!rates.has(currency)) throw new RangeError(`no rate for ${currency}`);
    return Math.round(euroCents * rates.get(currency));
  };
}
