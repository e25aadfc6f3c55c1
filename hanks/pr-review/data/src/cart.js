import { discount } from "./discount.js";

export function total(items, rule = "0") {
  const cents = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
  console.log("subtotal", cents);
  return cents - discount(cents, rule);
}
