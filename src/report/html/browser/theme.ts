const KEY = "hank-report-theme";
const { style } = document.documentElement;

/** A browser may deny a local file its storage. The choice then lasts until the page is closed. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

export function restoreTheme(): void {
  withStorage((storage) => style.setProperty("color-scheme", storage.getItem(KEY)));
}

export function switchTheme(): void {
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(KEY, style.colorScheme));
}
