import { readCsv, readText } from "./csv.mjs";

export const DATA = "read_only_data_source";

export const readJson = (path) => JSON.parse(readText(path));
export const readParts = () => readCsv(`${DATA}/bom.csv`);
export const readSuppliers = () => readCsv(`${DATA}/suppliers.csv`);
export const readPolicy = () => readJson(`${DATA}/policy.json`);
