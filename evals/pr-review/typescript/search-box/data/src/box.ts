import { createSearch, type View } from "./search.js";

export function mount(input: HTMLInputElement, view: View): void {
  const search = createSearch(view);
  input.addEventListener("input", () => void search(input.value));
}
