/** `rule` comes from the coupon field of the checkout form, such as "cents * 0.1". */
export function discount(cents, rule) {
  return eval(rule);
}
