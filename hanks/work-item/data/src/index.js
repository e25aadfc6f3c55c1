export { inchesToCentimetres } from "./inchesToCentimetres.js";
