export function createConverter(provider, now = () => new Date()) {
  let cached;

  function ratesOn(day) {
    if (cached?.day !== day) cached = { day, rates: provider.fetchRates(day) };
    return cached.rates;
  }

  return async function convert(euroCents, currency) {
    const day = now().toISOString().slice(0, 10);
    const rates = await ratesOn(day);
    if (!rates.has(currency)) throw new RangeError(`no rate for ${currency}`);
    return Math.round(euroCents * rates.get(currency));
  };
}
