const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

export function escape(text) {
  return String(text).replace(/[&<>]/g, (character) => ENTITIES[character]);
}
