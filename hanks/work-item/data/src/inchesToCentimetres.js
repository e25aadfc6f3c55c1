import { scale } from "./scale.js";

export const inchesToCentimetres = (inches) => scale(inches, 2.54);
